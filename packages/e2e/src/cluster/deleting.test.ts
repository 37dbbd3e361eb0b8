import { SymphonyClient } from '@symphony/client'
import { putObject, readBucket, tcpProxy } from '@symphony/testkit'
import { test } from 'vitest'
import { WebSocket } from 'ws'
import { updateWith } from '../testing/updates.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('moto', WITH_TOKENS)

test('P6: nothing old comes back to a room that was deleted and created again, even after restarts', async (context) => {
  const { expect } = context
  const { servers, cluster, redis, join, enter, defer } = await stageCluster(context, { isFirst: true })
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('bo') }
  const inS3 = () => readBucket(cluster.routes.s3, cluster.name)
  const inRedis = () => redis.command('XRANGE', 'symphony:{plan}:journal', '-', '+')
  const inPostgres = () => cluster.postgres.query('SELECT id, generation, deleted FROM symphony_rooms', cluster.name)

  await ask(a, 'PUT', '/rooms/plan', updateWith('OLD snapshot'))
  const line = await tcpProxy(b.port)
  defer(() => line.close())
  const client = new SymphonyClient(`ws://127.0.0.1:${line.port}`, { WebSocket, token: token('ada') })
  defer(() => client.leave('plan'))
  const away = client.enter('plan')
  await away.synced()
  const bo = await join(b, 'plan', hello)
  await write(bo, ', OLD journal')
  const version = await ask(b, 'POST', '/rooms/plan/versions', { name: 'Draft' })
  expect(Object.values(await inS3()).filter((content) => content.includes('OLD'))).toHaveLength(2)
  expect(await inRedis()).toContain('OLD')
  await expect.poll(inPostgres, { interval: 200 }).toBe('plan|0|f')

  line.cut()
  away.doc.getText('text').insert(0, 'OLD offline, ')
  await ask(a, 'DELETE', '/rooms/plan')
  expect((await bo.closed).code).toBe(4410)
  expect((await call(b, 'GET', '/rooms/plan/json')).status).toBe(410)
  expect(JSON.stringify(await inS3())).not.toContain('OLD')
  // The outbox's note of the deletion goes a little later.
  await expect.poll(async () => Object.keys(await inS3()), { interval: 500 }).toEqual(['snapshots/plan.snapshot'])
  await expect.poll(inRedis).not.toContain('OLD')
  await expect.poll(inPostgres, { interval: 200 }).toBe('plan|1|t')
  for (const query of ['', '?source=store']) expect((await ask(b, 'GET', `/rooms${query}`)).rooms).toEqual([])

  await ask(b, 'PUT', '/rooms/plan', updateWith('new'))
  await Promise.all(servers.map((server) => server.restart()))
  line.restore()
  await expect(away.saved()).rejects.toMatchObject({ code: 'room_deleted' })
  for (const server of servers) {
    expect((await enter(server, 'plan', hello)).text.toString()).toBe('new')
    expect((await ask(server, 'GET', '/rooms/plan/versions')).versions).toEqual([])
    expect((await call(server, 'GET', `/rooms/plan/versions/${version.id}/json`)).status).toBe(404)
  }
  await expect.poll(inPostgres, { interval: 200 }).toBe('plan|1|f')
  expect(JSON.stringify([await inS3(), await inRedis()])).not.toContain('OLD')
})

test('P6: a server cut from Redis serves none of the old room, and calls no edit to it saved', async (context) => {
  const { expect } = context
  const { servers, cluster, join, knock, enter } = await stageCluster(context)
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('ada') }
  // One room for each way in, since the first to be tried tells the server of the deletion.
  const rooms = ['edited', 'joined', 'read']
  const holders = await Promise.all(rooms.map((room) => join(b, room, hello)))
  for (const holder of holders) await write(holder, 'OLD')

  b.lines.redis.cut()
  // Or the server might find out for itself, before it is put to the test.
  process.kill(b.pid, 'SIGSTOP')
  const recreate = (room: string) =>
    ask(a, 'DELETE', `/rooms/${room}`).then(() => ask(a, 'PUT', `/rooms/${room}`, updateWith('new')))
  await Promise.all(rooms.map(recreate))
  const [editor] = holders
  const savedBefore = editor.savedCount
  editor.text.insert(0, 'OLD edit, ')
  const attempts = Promise.all([knock(b, 'joined', hello), call(b, 'GET', '/rooms/read/json')])
  process.kill(b.pid, 'SIGCONT')

  const [newcomer, read] = await attempts
  expect(read.status === 200 ? read.body.text : read.status).toBeOneOf(['new', 503])
  const outcome = await newcomer.sync().then(
    () => newcomer.text.toString(),
    async () => (await newcomer.closed).code,
  )
  expect(outcome).toBeOneOf(['new', 1013])
  expect(newcomer.text.toString()).not.toContain('OLD')
  for (const holder of holders) expect((await holder.closed).code).toBe(4410)
  expect(editor.savedCount).toBe(savedBefore)

  b.lines.redis.restore()
  for (const server of servers) {
    for (const room of rooms) expect((await enter(server, room, hello)).text.toString()).toBe('new')
  }
})

test('a room whose snapshot is damaged while it is open can be restored or deleted through any server', async (context) => {
  const { expect } = context
  const { servers, cluster, join, enter } = await stageCluster(context, { expected: /is damaged/ })
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('ada') }
  for (const room of ['restored', 'deleted']) await ask(a, 'PUT', `/rooms/${room}`, updateWith('kept'))
  const { id } = await ask(a, 'POST', '/rooms/restored/versions', { name: 'Draft' })
  const holders = [await join(a, 'restored', hello), await join(a, 'deleted', hello)]
  for (const room of ['restored', 'deleted'])
    await putObject(cluster.routes.s3, cluster.name, `snapshots/${room}.snapshot`, 'junk')

  const { kept } = await ask(a, 'POST', `/rooms/restored/versions/${id}/restore`)
  expect(await ask(b, 'GET', `/rooms/restored/versions/${kept.id}/json`)).toEqual({ text: 'kept' })
  await ask(b, 'DELETE', '/rooms/deleted')
  for (const holder of holders) expect((await holder.closed).code).toBe(4410)
  for (const server of servers) {
    expect((await enter(server, 'restored', hello)).text.toString()).toBe('kept')
    expect((await call(server, 'GET', '/rooms/deleted')).status).toBe(410)
  }
})
