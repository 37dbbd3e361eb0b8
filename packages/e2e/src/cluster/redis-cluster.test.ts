// What else uses Redis, on a Redis Cluster. Its faults are in faults.test.ts.
import { type RedisClusterService, startRedisCluster, tempDir } from '@symphony/testkit'
import { type TestContext, test } from 'vitest'
import { guardedServer, run } from '../backend/testing/backend.ts'
import { readStream, roomsIn } from '../events/testing/receivers.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { textOf, withStages, write } from './testing/stage.ts'

const stageCluster = withStages('minio')

async function redisClusterFor({ onTestFinished }: TestContext): Promise<RedisClusterService> {
  const redisCluster = await startRedisCluster()
  onTestFinished(() => redisCluster.stop())
  return redisCluster
}

test('presence, events and revocations cross servers, and an export has the rooms of every primary', async (context) => {
  const { expect } = context
  const redisCluster = await redisClusterFor(context)
  const { servers, cluster, join, tapRedis } = await stageCluster(context, {
    ...WITH_TOKENS,
    redisCluster,
    tapsRedis: true,
  })
  const [a, b] = servers
  const { token, ask } = backendOf(cluster)
  const [ada, bo] = [await join(a, 'plan', { token: token('ada') }), await join(b, 'plan', { token: token('bo') })]
  ada.sendPresence({ name: 'Ada' })
  await expect.poll(() => [...bo.presence.values()]).toMatchObject([{ name: 'Ada' }])
  ada.broadcast('hello')
  await expect.poll(() => bo.received('event')).toMatchObject([{ event: 'hello' }])
  await (await redisCluster.beginMove('symphony:{plan}:journal')).finish()
  await write(ada, 'moved')
  await expect.poll(textOf(bo)).toBe('moved')
  ada.sendPresence({ name: 'Ada L.' })
  await expect.poll(() => [...bo.presence.values()]).toMatchObject([{ name: 'Ada L.' }])

  let heard = ''
  tapRedis(b, (chunk, direction) => {
    if (direction === 'reply') heard += chunk.toString('latin1')
    return true
  })
  await ask(a, 'POST', '/revocations', { user: 'eve' })
  await expect.poll(() => heard).toMatch(/smessage\s+\$\d+\s+symphony:0:revocations\s+\$\d+\s+\[\{"user":"eve"/)

  const rooms = ['a', 'b', 'c']
  const owners = await Promise.all(rooms.map((room) => redisCluster.ownerOf(`symphony:{${room}}:journal`)))
  expect(new Set(owners).size).toBe(3)
  for (const room of rooms) await write(await join(a, room, { token: token('ada') }), room)
  expect((await ask(b, 'GET', '/rooms?source=store')).rooms).toEqual([...rooms, 'plan'].map((id) => ({ id })))
  const exported = await run(['export', tempDir(), '--url', b.url], { SYMPHONY_SECRET: cluster.secret })
  expect(exported).toEqual({ code: 0, output: expect.stringContaining('4 rooms') })
})

test('events reach a stream through any node, and follow its slot', async (context) => {
  const redisCluster = await redisClusterFor(context)
  const stream = 'symphony:events'
  const owner = await redisCluster.ownerOf(stream)
  const other = redisCluster.nodes.find((node) => node !== owner)
  const { server, backend } = await guardedServer({ SYMPHONY_EVENTS_REDIS_URL: other.url })
  const updated = async () => roomsIn(await readStream(await redisCluster.ownerOf(stream)), 'room.updated')
  await backend.createRoom('before')
  await context.expect.poll(updated).toEqual(['before'])
  context.expect(server.output()).not.toContain('service is failing')

  await (await redisCluster.beginMove(stream)).finish()
  await backend.createRoom('moved')
  await context.expect.poll(updated).toEqual(['before', 'moved'])
})
