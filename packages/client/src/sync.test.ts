import { decodeAwareness, encodeAwareness, encodeServerMessage } from '@symphony/protocol'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { fakeRoom, LIMITS } from './testing/fake-transport.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const microtasks = () => vi.advanceTimersByTimeAsync(0)
const json = (value) => new TextEncoder().encode(JSON.stringify(value))
const lastPresence = (line) => decodeAwareness(line.sentOf('awareness').at(-1).update)

test('P6: initial content is offered until the generation is known, which is then repeated', async () => {
  const initial = new Uint8Array([1, 2, 3])
  const { line, lines } = await fakeRoom(initial)
  line.accept({ generation: 7 })
  line.handlers.closed(1006, '')
  vi.advanceTimersByTime(250)
  lines[1].handlers.opened()
  expect(line.sent[0]).toMatchObject({ type: 'hello', generation: null, initial })
  expect(lines[1].sent[0]).toMatchObject({ type: 'hello', generation: 7, initial: null })
})

test('a line that is welcomed as another user closes the room before any edit is sent', async () => {
  const { room, line, lines, errors } = await fakeRoom()
  line.accept({ user: 'ada' })
  line.handlers.closed(1006, '')
  room.newMap('m').set('a', 1)
  vi.advanceTimersByTime(250)
  lines[1].accept({ user: 'bob' })
  await microtasks()
  expect([room.status, room.self.user, errors]).toEqual(['closed', 'ada', ['forbidden']])
  expect(lines[1].sent.map(({ type }) => type)).toEqual(['hello', 'step1'])
})

test('P1: an edit is saved only when its own message is, counted anew on each line', async () => {
  const { room, line, lines } = await fakeRoom()
  const map = room.newMap('m')
  line.accept()
  map.set('a', 1)
  await microtasks()
  map.delete('a')
  await microtasks()
  const saved = vi.fn()
  room.saved().then(saved)

  line.say({ type: 'saved', count: 2 })
  expect(room.saveStatus).toBe('saving')
  line.handlers.closed(1006, '')
  expect(room.saveStatus).toBe('offline')
  vi.advanceTimersByTime(250)
  lines[1].accept()
  await microtasks()
  expect([room.saveStatus, saved.mock.calls.length]).toEqual(['saving', 0])

  lines[1].say({ type: 'saved', count: 1 })
  await microtasks()
  expect([room.saveStatus, saved.mock.calls.length]).toEqual(['saved', 1])
})

test('P1: saved() inside a listener waits for the edit at hand', async () => {
  const { room, line } = await fakeRoom()
  line.accept()
  const saved = vi.fn()
  room.subscribe(room.newMap('m'), () => room.saved().then(saved))
  room.newMap('m').set('a', 1)
  await microtasks()
  expect(saved).not.toHaveBeenCalled()
  line.say({ type: 'saved', count: 2 })
  await microtasks()
  expect(saved).toHaveBeenCalled()
})

test('P1: past the bound on receipts, no edit is called saved early', async () => {
  const { room, line } = await fakeRoom()
  line.accept()
  for (let edit = 0; edit < 1500; edit++) {
    room.newMap('m').set('a', edit)
    await Promise.resolve()
  }
  line.say({ type: 'saved', count: 1500 })
  expect(room.saveStatus).toBe('saving')
  line.say({ type: 'saved', count: 1501 })
  expect(room.saveStatus).toBe('saved')
})

test('a lone edit waits for no timer, and a burst is merged', async () => {
  const { room, line } = await fakeRoom()
  line.accept()
  room.newText('t').insert(0, 'a')
  await Promise.resolve()
  expect(line.sentOf('update')).toHaveLength(1)
  for (let key = 0; key < 250; key++) room.newText('t').insert(0, 'b')
  await Promise.resolve()
  expect(line.sentOf('update')).toHaveLength(4)
  expect(line.replay().getText('t').toString()).toBe(room.newText('t').toString())
})

test('P7: a full line is given nothing, and catches up with one update', async () => {
  const { room, line } = await fakeRoom()
  const text = room.newText('t')
  text.insert(0, 'gone')
  line.accept()
  line.queuedBytes = 2 ** 21
  const before = line.sent.length
  text.delete(0, 4)
  for (let key = 0; key < 3000; key++) text.insert(0, 'x')
  await vi.advanceTimersByTimeAsync(1000)
  expect(room.broadcast('dropped')).toBe(false)
  expect(line.sent).toHaveLength(before)

  line.queuedBytes = 0
  await vi.advanceTimersByTimeAsync(50)
  expect(line.sentOf('update')).toHaveLength(1)
  expect(line.replay().getText('t').toString()).toBe('x'.repeat(3000))
})

test('fast presence is thinned out, and its last value is sent', async () => {
  const { room, line } = await fakeRoom()
  line.accept()
  for (let x = 1; x <= 100; x++) {
    room.updatePresence({ x })
    await vi.advanceTimersByTimeAsync(1)
  }
  await vi.advanceTimersByTimeAsync(25)
  expect(line.sentOf('awareness')).toHaveLength(5)
  expect(lastPresence(line)).toMatchObject([{ clientId: room.getClientId(), state: json({ presence: { x: 100 } }) }])
})

test("P4: presence waits for each line's limit, and is reported once if it is over", async () => {
  const { room, line, lines, errors } = await fakeRoom()
  room.updatePresence({ note: 'x'.repeat(1000) })
  line.accept()
  await microtasks()
  expect(line.sentOf('awareness')).toHaveLength(1)

  line.handlers.closed(1006, '')
  await vi.advanceTimersByTimeAsync(250)
  lines[1].handlers.opened()
  await vi.advanceTimersByTimeAsync(100)
  lines[1].welcome({ limits: { ...LIMITS, presenceBytes: 500 } })
  await vi.advanceTimersByTimeAsync(20_000)
  lines[1].say({ type: 'awareness', update: new Uint8Array([0]) })
  await microtasks()
  expect([lines[1].sentOf('awareness'), errors, room.status]).toEqual([[], ['presence_too_large'], 'connected'])
})

test('a client that is removed while it is here announces itself again', async () => {
  const { room, line } = await fakeRoom()
  line.accept()
  await microtasks()
  const [{ clientId, clock }] = lastPresence(line)
  line.say({ type: 'awareness', update: encodeAwareness([{ clientId, clock: clock + 1, state: json(null) }]) })
  await vi.advanceTimersByTimeAsync(25)
  expect(lastPresence(line)).toEqual([{ clientId, clock: clock + 2, state: json({ presence: {} }) }])
  expect(room.getOthers()).toEqual([])
})

test('identity comes from the server, and odd states of other clients do no harm', async () => {
  const { room, line } = await fakeRoom()
  const ada = { user: 'u1', info: { name: 'Ada' }, access: 'read' }
  line.accept({ user: 'u2' })
  const states = [{ symphony: ada, presence: { x: 1 } }, 5, { presence: 'text' }]
  const entries = states.map((state, clientId) => ({ clientId, clock: 1, state: json(state) }))
  line.say({ type: 'awareness', update: encodeAwareness(entries) })
  const anonymous = { user: null, info: null, access: 'write', presence: {} }
  expect(room.self.user).toBe('u2')
  expect(room.getOthers()).toEqual([
    { clientId: 0, ...ada, presence: { x: 1 } },
    { clientId: 1, ...anonymous },
    { clientId: 2, ...anonymous },
  ])
})

test('a reader sends no edits, and is told once', async () => {
  const { room, line, errors } = await fakeRoom()
  room.newMap('m').set('before', 1)
  line.accept({ access: 'read' })
  room.newMap('m').set('after', 1)
  await microtasks()
  line.say({ type: 'saved', count: 1 })
  await expect(room.saved()).rejects.toMatchObject({ code: 'read_only' })
  expect([room.status, room.saveStatus, errors]).toEqual(['connected', 'rejected', ['read_only']])
  expect(line.replay().getMap('m').size).toBe(0)
})

test('parts are joined, an unknown message is ignored, and a garbled one costs the line', async () => {
  const { room, line, errors } = await fakeRoom()
  line.accept()
  const doc = new Y.Doc()
  doc.getText('t').insert(0, 'in pieces')
  const bytes = encodeServerMessage({ type: 'update', update: Y.encodeStateAsUpdate(doc) })
  line.say({ type: 'part', last: false, bytes: bytes.subarray(0, 9) })
  line.handlers.received(new Uint8Array([119, 1]))
  line.say({ type: 'part', last: true, bytes: bytes.subarray(9) })
  expect([room.newText('t').toString(), room.status]).toEqual(['in pieces', 'connected'])

  line.handlers.received(bytes.subarray(0, 9))
  expect([room.status, errors]).toEqual(['reconnecting', ['bad_server_message']])
})
