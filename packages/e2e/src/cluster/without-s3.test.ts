// What a server does while S3 is slow, or out of its reach.
import { connect, createServer } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort, readBucket } from '@symphony/testkit'
import { test } from 'vitest'
import { updateWith } from '../testing/updates.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { withStages, write } from './testing/stage.ts'

const stageCluster = withStages('moto')

test.concurrent('P6: a server that missed a deletion, and gets only Redis back, serves none of the room', async (context) => {
  const { expect } = context
  const { servers, cluster, redis, join, knock, listed } = await stageCluster(context, { ...WITH_TOKENS, servers: 3 })
  const [deleter, holder, third] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('ada') }
  const rooms = ['told', 'expired']
  const authors = await Promise.all(rooms.map((room) => join(holder, room, hello)))
  for (const author of authors) await write(author, 'OLD')
  await Promise.all(rooms.map(listed))

  for (const line of [holder.lines.redis, holder.lines.s3, third.lines.s3]) line.cut()
  for (const room of rooms) await ask(deleter, 'DELETE', `/rooms/${room}`)
  // As a minute later.
  await redis.command('DEL', 'symphony:{expired}:journal')
  holder.lines.redis.restore()
  expect((await authors[0].closed).code).toBe(4410)

  for (const server of [holder, third]) {
    for (const room of rooms) {
      const newcomer = await knock(server, room, hello)
      await expect(newcomer.sync()).rejects.toThrow('Closed with 1013')
      expect(newcomer.text.toString()).toBe('')
      expect((await call(server, 'GET', `/rooms/${room}/json`)).status).toBe(503)
    }
  }
  holder.lines.s3.restore()
  expect((await authors[1].closed).code).toBe(4410)
})

test.concurrent('a room opens and is checkpointed while S3 answers after 3.5 s', async (context) => {
  const { expect } = context
  const { servers, cluster, join, defer } = await stageCluster(context, { ...WITH_TOKENS, servers: 1 })
  const [server] = servers
  const { token, ask } = backendOf(cluster)
  const slow = createServer((client) => {
    const s3 = connect(cluster.routes.s3.port, '127.0.0.1')
    client.on('error', () => {}).on('close', () => s3.destroy())
    client.pipe(s3)
    s3.on('error', () => client.destroy())
    s3.on('data', (chunk) => void sleep(3500).then(() => client.write(chunk)))
    s3.on('end', () => void sleep(3500).then(() => client.end()))
  })
  const port = await freePort()
  await new Promise((resolve) => slow.listen(port, '127.0.0.1', resolve))
  defer(() => void slow.close())
  server.lines.s3.retarget(port)

  await ask(server, 'PUT', '/rooms/plan', updateWith('created'))
  const ada = await join(server, 'plan', { token: token('ada') })
  await write(ada, ', edited')
  ada.close()
  await expect.poll(() => server.logged('room checkpointed'), { timeout: 60_000 }).toHaveLength(2)
  expect((await readBucket(cluster.routes.s3, cluster.name))['snapshots/plan.snapshot']).toContain(', edited')
})
