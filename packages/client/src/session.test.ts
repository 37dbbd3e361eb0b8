import { decodeAwareness, encodeAwareness, encodeServerMessage } from '@symphony/protocol'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { fakeRoom, LIMITS } from './testing/fake-transport.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const microtasks = () => vi.advanceTimersByTimeAsync(0)
const json = (value) => new TextEncoder().encode(JSON.stringify(value))
const lastPresence = (connection) => decodeAwareness(connection.sentOf('awareness').at(-1).update)

test('P6: initial content is offered until the generation is known, which is then repeated', async () => {
  const initial = new Uint8Array([1, 2, 3])
  const { connection, connections } = await fakeRoom(initial)
  connection.accept({ generation: 7 })
  connection.handlers.closed(1006, '')
  vi.advanceTimersByTime(250)
  connections[1].handlers.opened()
  expect(connection.sent[0]).toMatchObject({ type: 'hello', generation: null, initial })
  expect(connections[1].sent[0]).toMatchObject({ type: 'hello', generation: 7, initial: null })
})

test('a connection that is welcomed as another user closes the room before any edit is sent', async () => {
  const { room, connection, connections, errors } = await fakeRoom()
  connection.accept({ user: 'ada' })
  connection.handlers.closed(1006, '')
  room.newMap('m').set('a', 1)
  vi.advanceTimersByTime(250)
  connections[1].accept({ user: 'bob' })
  await microtasks()
  expect([room.status, room.self.user, errors]).toEqual(['closed', 'ada', ['forbidden']])
  expect(connections[1].sent.map(({ type }) => type)).toEqual(['hello', 'step1'])
})

test('P1: an edit is saved only when its own message is, counted anew on each connection', async () => {
  const { room, connection, connections } = await fakeRoom()
  const map = room.newMap('m')
  connection.accept()
  map.set('a', 1)
  await microtasks()
  map.delete('a')
  await microtasks()
  const saved = vi.fn()
  room.saved().then(saved)

  connection.deliver({ type: 'saved', count: 2 })
  expect(room.saveStatus).toBe('saving')
  connection.handlers.closed(1006, '')
  expect(room.saveStatus).toBe('offline')
  vi.advanceTimersByTime(250)
  connections[1].accept()
  await microtasks()
  expect([room.saveStatus, saved.mock.calls.length]).toEqual(['saving', 0])

  connections[1].deliver({ type: 'saved', count: 1 })
  await microtasks()
  expect([room.saveStatus, saved.mock.calls.length]).toEqual(['saved', 1])
})

test('P1: saved() inside a listener waits for the edit at hand', async () => {
  const { room, connection } = await fakeRoom()
  connection.accept()
  const saved = vi.fn()
  room.subscribe(room.newMap('m'), () => room.saved().then(saved))
  room.newMap('m').set('a', 1)
  await microtasks()
  expect(saved).not.toHaveBeenCalled()
  connection.deliver({ type: 'saved', count: 2 })
  await microtasks()
  expect(saved).toHaveBeenCalled()
})

test('P1: past the bound on checkpoints, no edit is called saved early', async () => {
  const { room, connection } = await fakeRoom()
  connection.accept()
  for (let edit = 0; edit < 1500; edit++) {
    room.newMap('m').set('a', edit)
    await Promise.resolve()
  }
  connection.deliver({ type: 'saved', count: 1500 })
  expect(room.saveStatus).toBe('saving')
  connection.deliver({ type: 'saved', count: 1501 })
  expect(room.saveStatus).toBe('saved')
})

test('a lone edit waits for no timer, and a burst is merged', async () => {
  const { room, connection } = await fakeRoom()
  connection.accept()
  room.newText('t').insert(0, 'a')
  await Promise.resolve()
  expect(connection.sentOf('update')).toHaveLength(1)
  for (let key = 0; key < 250; key++) room.newText('t').insert(0, 'b')
  await Promise.resolve()
  expect(connection.sentOf('update')).toHaveLength(4)
  expect(connection.replay().getText('t').toString()).toBe(room.newText('t').toString())
})

test('P7: a full connection is given nothing, and catches up with one update', async () => {
  const { room, connection } = await fakeRoom()
  const text = room.newText('t')
  text.insert(0, 'gone')
  connection.accept()
  connection.queuedBytes = 2 ** 21
  const before = connection.sent.length
  text.delete(0, 4)
  for (let key = 0; key < 3000; key++) text.insert(0, 'x')
  await vi.advanceTimersByTimeAsync(1000)
  expect(room.broadcast('dropped')).toBe(false)
  expect(connection.sent).toHaveLength(before)

  connection.queuedBytes = 0
  await vi.advanceTimersByTimeAsync(50)
  expect(connection.sentOf('update')).toHaveLength(1)
  expect(connection.replay().getText('t').toString()).toBe('x'.repeat(3000))
})

test('fast presence is thinned out, and its last value is sent', async () => {
  const { room, connection } = await fakeRoom()
  connection.accept()
  for (let x = 1; x <= 100; x++) {
    room.updatePresence({ x })
    await vi.advanceTimersByTimeAsync(1)
  }
  await vi.advanceTimersByTimeAsync(25)
  expect(connection.sentOf('awareness')).toHaveLength(5)
  expect(lastPresence(connection)).toMatchObject([
    { clientId: room.getClientId(), state: json({ presence: { x: 100 } }) },
  ])
})

test("P4: presence waits for each connection's limit, and is reported once if it is over", async () => {
  const { room, connection, connections, errors } = await fakeRoom()
  room.updatePresence({ note: 'x'.repeat(1000) })
  connection.accept()
  await microtasks()
  expect(connection.sentOf('awareness')).toHaveLength(1)

  connection.handlers.closed(1006, '')
  await vi.advanceTimersByTimeAsync(250)
  connections[1].handlers.opened()
  await vi.advanceTimersByTimeAsync(100)
  connections[1].welcome({ limits: { ...LIMITS, presenceBytes: 500 } })
  await vi.advanceTimersByTimeAsync(20_000)
  connections[1].deliver({ type: 'awareness', update: new Uint8Array([0]) })
  await microtasks()
  expect([connections[1].sentOf('awareness'), errors, room.status]).toEqual([[], ['presence_too_large'], 'connected'])
})

test('a client that is removed while it is here announces itself again', async () => {
  const { room, connection } = await fakeRoom()
  connection.accept()
  await microtasks()
  const [{ clientId, clock }] = lastPresence(connection)
  connection.deliver({
    type: 'awareness',
    update: encodeAwareness([{ clientId, clock: clock + 1, state: json(null) }]),
  })
  await vi.advanceTimersByTimeAsync(25)
  expect(lastPresence(connection)).toEqual([{ clientId, clock: clock + 2, state: json({ presence: {} }) }])
  expect(room.getOthers()).toEqual([])
})

test('identity comes from the server, and odd states of other clients do no harm', async () => {
  const { room, connection } = await fakeRoom()
  const ada = { user: 'u1', info: { name: 'Ada' }, access: 'read' }
  connection.accept({ user: 'u2' })
  const states = [{ symphony: ada, presence: { x: 1 } }, 5, { presence: 'text' }]
  const entries = states.map((state, clientId) => ({ clientId, clock: 1, state: json(state) }))
  connection.deliver({ type: 'awareness', update: encodeAwareness(entries) })
  const anonymous = { user: null, info: null, access: 'write', presence: {} }
  expect(room.self.user).toBe('u2')
  expect(room.getOthers()).toEqual([
    { clientId: 0, ...ada, presence: { x: 1 } },
    { clientId: 1, ...anonymous },
    { clientId: 2, ...anonymous },
  ])
})

test('a reader sends no edits, and is told once', async () => {
  const { room, connection, errors } = await fakeRoom()
  room.newMap('m').set('before', 1)
  connection.accept({ access: 'read' })
  room.newMap('m').set('after', 1)
  await microtasks()
  connection.deliver({ type: 'saved', count: 1 })
  await expect(room.saved()).rejects.toMatchObject({ code: 'read_only' })
  expect([room.status, room.saveStatus, errors]).toEqual(['connected', 'rejected', ['read_only']])
  expect(connection.replay().getMap('m').size).toBe(0)
})

test('parts are joined, an unknown message is ignored, and an unreadable one drops the connection', async () => {
  const { room, connection, errors } = await fakeRoom()
  connection.accept()
  const doc = new Y.Doc()
  doc.getText('t').insert(0, 'in pieces')
  const bytes = encodeServerMessage({ type: 'update', update: Y.encodeStateAsUpdate(doc) })
  connection.deliver({ type: 'part', last: false, bytes: bytes.subarray(0, 9) })
  connection.handlers.received(new Uint8Array([119, 1]))
  connection.deliver({ type: 'part', last: true, bytes: bytes.subarray(9) })
  expect([room.newText('t').toString(), room.status]).toEqual(['in pieces', 'connected'])

  connection.handlers.received(bytes.subarray(0, 9))
  expect([room.status, errors]).toEqual(['reconnecting', ['bad_server_message']])
})

test('offline edits are sent only after the merge, so that one cut short cannot hide an overwrite', async () => {
  const { room, connection } = await fakeRoom()
  room.newMap('m').set('a', 1)
  const empty = new Y.Doc()
  connection.handlers.opened()
  connection.deliver({ type: 'step1', stateVector: Y.encodeStateVector(empty) })
  expect(connection.sentOf('step2')).toEqual([])
  connection.deliver({ type: 'step2', update: Y.encodeStateAsUpdate(empty) })
  expect(connection.replay().getMap('m').toJSON()).toEqual({ a: 1 })
})
