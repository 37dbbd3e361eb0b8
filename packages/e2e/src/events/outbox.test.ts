import { Symphony } from '@symphony/node'
import { freePort, tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { run, write } from '../backend/testing/backend.ts'
import { appendText, testServer } from '../testing/harness.ts'
import { metric } from '../testing/http.ts'
import { runHere } from '../testing/run-here.ts'
import { restartHere, serverHere } from '../testing/server-here.ts'
import { SECRET } from '../testing/tokens.ts'
import { roomsIn, webhookReceiver } from './testing/receivers.ts'

async function start(
  options?: Parameters<typeof webhookReceiver>[0],
  settings = {},
  serve: typeof serverHere | typeof testServer = serverHere,
) {
  const receiver = await webhookReceiver(options)
  onTestFinished(receiver.close)
  const port = await freePort()
  const env = { ...receiver.env, SYMPHONY_INTERNAL_PORT: String(port), ...settings }
  const server = await serve({ env })
  const gauge = (name: string) =>
    metric({ metricsUrl: `http://127.0.0.1:${port}/metrics` }, `${name}{destination="webhook"}`)
  return { receiver, server, env, gauge, backend: new Symphony({ url: server.url, secret: SECRET }) }
}

const names = (count: number) => Array.from({ length: count }, (_, at) => `room-${at}`).sort()

test('a restart loses none of 200 webhooks that a slow receiver has not taken', async () => {
  const { receiver, server, env } = await start({ takesMs: 300 }, {}, testServer)
  await Promise.all(names(200).map((room) => appendText(server, room, 'edited')))
  expect(await server.kill('SIGTERM')).toMatchObject({ code: 0 })
  expect(receiver.events.length).toBeLessThan(200)
  await restartHere(server, env)
  await expect.poll(() => roomsIn(receiver.events, 'room.updated'), { timeout: 60_000 }).toEqual(names(200))
})

test('events outlive kills and restarts while the receiver is down, and the metrics show them', async () => {
  const { receiver, server, env, backend, gauge } = await start(
    { isUp: false },
    { SYMPHONY_EVENT_TYPES: 'room.*, version.*' },
    testServer,
  )
  await backend.createRoom('gone')
  await backend.deleteRoom('gone')
  await backend.createRoom('kept')
  const version = await backend.createVersion('kept', { name: 'Draft' })
  const next = await restartHere(server, env)
  await expect.poll(() => gauge('symphony_outbox_depth')).toBe(5)
  await next.restart()
  await expect.poll(() => gauge('symphony_outbox_depth')).toBe(5)
  expect(await gauge('symphony_outbox_oldest_seconds')).toBeGreaterThan(0)

  receiver.isUp = true
  await expect.poll(() => gauge('symphony_outbox_depth')).toBe(0)
  const typesOf = (name: string) => receiver.events.filter(({ room }) => room === name).map(({ type }) => type)
  expect(typesOf('gone')).toEqual(['room.created', 'room.deleted'])
  expect(typesOf('kept').sort()).toEqual(['room.created', 'room.updated', 'version.created'])
  expect(receiver.events).toContainEqual(expect.objectContaining({ version: { id: version.id, name: 'Draft' } }))
  expect(receiver.events).toContainEqual(receiver.refused[0])
  expect(await gauge('symphony_outbox_oldest_seconds')).toBe(0)
})

test('what was delivered is not sent again after a clean restart', async () => {
  const { receiver, server, backend } = await start()
  await backend.createRoom('before')
  await expect.poll(() => receiver.events).toHaveLength(1)
  await server.stop()
  await server.restart()
  await backend.createRoom('after')
  await server.stop()
  expect(receiver.events.map(({ room }) => room)).toEqual(['before', 'after'])
})

test('a start without the webhook keeps its events for a start with it', async () => {
  const { receiver, server, backend, env } = await start({ isUp: false })
  await backend.createRoom('room')
  await server.stop()
  const without = await serverHere({ dataDir: server.dataDir })
  await expect.poll(without.output).toContain('events wait for a destination that is not set')
  await without.stop()
  receiver.isUp = true
  await serverHere({ dataDir: server.dataDir, env })
  await expect.poll(() => roomsIn(receiver.events, 'room.updated')).toEqual(['room'])
})

test('an import tells of the rooms and versions that it brings, once, and not of those that were deleted', async () => {
  const [from, backup] = [await start(), tempDir()]
  for (const room of ['kept', 'gone']) await from.backend.createRoom(room)
  await from.backend.createVersion('kept', { name: 'Draft' })
  await from.backend.deleteRoom('gone')
  await runHere(['export', backup, '--url', from.server.url])
  const { receiver, server } = await start({}, { SYMPHONY_EVENT_TYPES: '*' })
  for (const _time of [1, 2]) expect((await runHere(['import', backup, '--url', server.url])).code).toBe(0)
  await server.stop()
  expect(receiver.events.map(({ type, room }) => `${type} ${room}`)).toEqual([
    'room.created kept',
    'room.updated kept',
    'version.created kept',
  ])
})

test('P7: a full outbox is loud, refuses no edit, and still takes deletions', async () => {
  const { receiver, server, backend, gauge } = await start({ isUp: false }, { SYMPHONY_MAX_OUTBOX_EVENTS: '3' })
  for (const room of names(5)) await backend.createRoom(room)
  await write(backend, 'room-4', 'saved')
  await backend.deleteRoom('room-4')
  expect([await gauge('symphony_outbox_depth'), await gauge('symphony_outbox_dropped_total')]).toEqual([4, 2])
  expect(server.output()).toMatch(/"level":"error".*3 events are waiting already.*the outbox dropped an event/)
  expect(server.output().match(/service is failing/g)).toHaveLength(1)
  receiver.isUp = true
  await expect.poll(() => roomsIn(receiver.events, 'room.deleted')).toEqual(['room-4'])
})

test.each([
  [{ SYMPHONY_EVENT_TYPES: 'room.update' }, 'no event has the type "room.update": the types are room.created,'],
  [{ SYMPHONY_AMQP_URL: 'http://user:private@127.0.0.1' }, 'SYMPHONY_AMQP_URL needs a URL that starts with amqp://'],
  [{ SYMPHONY_EVENTS_REDIS_URL: 'redis://:private@127.0.0.1/zero' }, "the events' Redis URL must be like"],
])('%j stops the start with one line', async (env, message) => {
  const { code, output } = await run(['serve', '--port', '0', '--auth', 'off'], env)
  expect([code, output.trim().split('\n').length]).toEqual([1, 1])
  expect(output).toContain(message)
  expect(output).not.toContain('private')
})
