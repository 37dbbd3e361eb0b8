import { startServer } from '@symphony/server'
import { tempDir } from '@symphony/testkit'
import pino from 'pino'
import { expect, onTestFinished, test } from 'vitest'
import { join, joinStock, lineTo, testServer } from './testing/harness.ts'

/** A stock client renews its presence after 15 s, which would hide a fault from a longer wait. */
const BEFORE_RENEWAL = { timeout: 8000 }

/** In this process, since the heartbeat is no setting of the command. */
async function serverWithQuickHeartbeat() {
  const server = await startServer({
    host: '127.0.0.1',
    port: 0,
    auth: 'off',
    dataDir: tempDir(),
    drainSeconds: 0,
    logger: pino({ level: 'silent' }),
    timings: { heartbeatMs: 250 },
  })
  onTestFinished(() => server.close())
  return { port: server.port, url: `ws://127.0.0.1:${server.port}` }
}

test('presence and events reach the room, newcomers get presence, and other rooms get neither', async () => {
  const server = await testServer()
  const [ada, bob, outsider] = [await join(server, 'room'), await join(server, 'room'), await join(server, 'other')]
  ada.sendPresence({ name: 'ada' })
  ada.broadcast({ wave: true })
  await expect.poll(() => bob.received('event')).toMatchObject([{ clientId: ada.doc.clientID, event: { wave: true } }])

  const { awareness } = await joinStock(server, 'room')
  await expect.poll(() => awareness.getStates().get(ada.doc.clientID)).toMatchObject({ name: 'ada' })
  ada.close()
  await expect.poll(() => awareness.getStates().has(ada.doc.clientID)).toBe(false)
  await outsider.sync()
  expect([outsider.presence.size, outsider.received('event')]).toEqual([0, []])
})

const cursorOf = (owner, seenBy) => seenBy.awareness.getStates().get(owner.doc.clientID)?.cursor

/** Two stock clients with a cursor each. The laptop's line breaks until its cursor has gone, and is then restored. */
async function afterOutage(fault: 'stall' | 'cut') {
  const server = await serverWithQuickHeartbeat()
  const line = await lineTo(server)
  const [laptop, watcher] = [await joinStock(line, 'room'), await joinStock(server, 'room')]
  laptop.awareness.setLocalStateField('cursor', 1)
  watcher.awareness.setLocalStateField('cursor', 2)
  await expect.poll(() => [cursorOf(laptop, watcher), cursorOf(watcher, laptop)]).toEqual([1, 2])

  line[fault]()
  await expect.poll(() => cursorOf(laptop, watcher), BEFORE_RENEWAL).toBeUndefined()
  line.restore()
  return { laptop, watcher }
}

test.each(['stall', 'cut'] as const)(
  "after a %s of its line a stock client's cursor goes, and on return it shows again at once",
  async (fault) => {
    const { laptop, watcher } = await afterOutage(fault)
    await expect.poll(() => cursorOf(laptop, watcher), BEFORE_RENEWAL).toBe(1)
    laptop.awareness.setLocalStateField('cursor', 3)
    await expect.poll(() => cursorOf(laptop, watcher), BEFORE_RENEWAL).toBe(3)
  },
)

test('a stock client that returns sees the cursors of those who have not moved', async () => {
  const { laptop, watcher } = await afterOutage('cut')
  await expect.poll(() => cursorOf(watcher, laptop), BEFORE_RENEWAL).toBe(2)
  watcher.awareness.setLocalStateField('cursor', 3)
  await expect.poll(() => cursorOf(watcher, laptop), BEFORE_RENEWAL).toBe(3)
})

test('a client that is back before its dead line is noticed keeps its cursor when that line goes', async () => {
  const server = await serverWithQuickHeartbeat()
  const line = await lineTo(server)
  const [old, sentinel, watcher] = [await join(line, 'room'), await join(line, 'room'), await join(server, 'room')]
  const { clientID } = old.doc
  old.sendPresence({ cursor: 1 })
  sentinel.sendPresence({})
  await expect.poll(() => watcher.presence.size).toBe(2)

  line.stall()
  const back = await join(server, 'room', { clientId: clientID })
  back.doc.clientID = clientID
  back.sendPresence({ cursor: 1 })
  back.sendPresence({ cursor: 2 })
  await expect.poll(() => watcher.presence.has(sentinel.doc.clientID)).toBe(false)
  line.restore()
  await old.closed
  await watcher.sync()
  expect(watcher.presence.get(clientID)).toMatchObject({ cursor: 2 })
})

test("after a restart, stock clients see each other's cursors again at once", async () => {
  const server = await testServer()
  const [ada, bob] = [await joinStock(server, 'room'), await joinStock(server, 'room')]
  const cursor = () => bob.awareness.getStates().get(ada.doc.clientID)?.cursor
  ada.awareness.setLocalStateField('cursor', 1)
  await expect.poll(cursor).toBe(1)

  await server.kill()
  await expect.poll(cursor).toBeUndefined()
  await server.restart()
  await expect.poll(cursor, BEFORE_RENEWAL).toBe(1)
})
