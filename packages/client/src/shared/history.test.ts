import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { fakeRoom } from '../testing/fake-transport.ts'
import { SharedMap } from './collections.ts'

let room = null
let connection = null
beforeEach(async () => {
  vi.useFakeTimers()
  ;({ room, connection } = await fakeRoom())
})
afterEach(() => vi.useRealTimers())

/** What `type` holds after each undo, until none is left. */
function undoAll(history, type) {
  const states = []
  while (history.canUndo()) {
    history.undo()
    states.push(type.toJSON())
  }
  return states
}

test('each edit and each bundle is one step, however quick', () => {
  const list = room.newList('l')
  const history = list.newHistory()
  list.push(1)
  room.bundle(() => {
    list.push(2)
    room.bundle(() => list.push(3))
  })
  room.bundle(() => list.push(4))
  list.push(5)
  expect(undoAll(history, list)).toEqual([[1, 2, 3, 4], [1, 2, 3], [1], []])
  history.redo()
  history.redo()
  expect(list.toArray()).toEqual([1, 2, 3])
  list.push(6)
  expect(history.canRedo()).toBe(false)
  expect(undoAll(history, list)).toEqual([[1, 2, 3], [1], []])
})

test('a pause makes one step of a drag, however slow', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  map.set('x', 0)
  history.pause()
  for (let x = 1; x <= 3; x++) {
    room.bundle(() => map.set('x', x))
    history.pause()
    vi.advanceTimersByTime(2000)
  }
  history.resume()
  map.set('x', 9)
  expect(undoAll(history, map)).toEqual([{ x: 3 }, { x: 0 }, {}])
})

test('a run of typing is one step, ended by a gap or a bundle', () => {
  const text = room.newText('t')
  const history = text.newHistory()
  const type = (keys) => {
    for (const key of keys) {
      room.doc.transact(() => text.insert(text.length, key), 'an editor binding')
      room.newMap('outside').set('key', key)
      vi.advanceTimersByTime(200)
    }
  }
  type('hello')
  vi.advanceTimersByTime(1000)
  type(' you')
  room.bundle(() => text.insert(text.length, '!'))
  type('??')
  expect(undoAll(history, text)).toEqual(['hello you!', 'hello you', 'hello', ''])
})

test("an answer to someone else's change is no step", () => {
  connection.accept()
  const map = room.newMap('m')
  const history = map.newHistory()
  room.subscribe(map, (_, { local }) => local || map.set('seen', true))
  const other = new Y.Doc()
  other.getMap('m').set('a', 1)
  connection.deliver({ type: 'update', update: Y.encodeStateAsUpdate(other) })
  expect([map.toJSON(), history.canUndo()]).toEqual([{ a: 1, seen: true }, false])
})

test('subscribers hear only when canUndo or canRedo changes', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  const heard = []
  room.subscribe(history, ({ canUndo, canRedo }) => heard.push([canUndo, canRedo]))
  map.set('a', 1).set('b', 2)
  history.undo()
  history.undo()
  history.destroy()
  map.set('c', 3)
  expect(heard).toEqual([
    [true, false],
    [true, true],
    [false, true],
    [false, false],
  ])
})

test('undo inside a bundle is refused, and loses no step', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  map.set('a', 1)
  expect(() => room.bundle(() => history.undo())).toThrow(expect.objectContaining({ code: 'history_busy' }))
  expect(undoAll(history, map)).toEqual([{}])
})

test('P7: the oldest steps are forgotten', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  for (let x = 1; x <= 1005; x++) map.set('x', x)
  expect(undoAll(history, map)).toHaveLength(1000)
  expect(map.get('x')).toBe(5)
})

/** Users whose map starts as `{ a: 'first', b: 'first' }`, and who see each other's edits only by `send`. */
function users(...clientIds) {
  const start = new Y.Doc()
  start.clientID = 0
  for (const key of 'ab') start.getMap('m').set(key, 'first')
  return clientIds.map((clientID) => {
    const doc = Object.assign(new Y.Doc(), { clientID })
    Y.applyUpdate(doc, Y.encodeStateAsUpdate(start))
    const map = new SharedMap(doc.getMap('m'))
    const send = (to) => Y.applyUpdate(to.doc, Y.encodeStateAsUpdate(doc))
    return { doc, map, history: map.newHistory(), send }
  })
}

test('undoing a write that won over a concurrent one brings back the value before both, and so does redoing', () => {
  const [loser, winner] = users(1, 2)
  loser.map.set('a', 'lost')
  winner.map.set('a', 'won')
  loser.send(winner)
  winner.send(loser)
  expect(loser.map.get('a')).toBe('won')

  winner.history.undo()
  expect(winner.map.get('a')).toBe('first')
  loser.map.set('a', 'lost again')
  loser.send(winner)
  winner.history.redo()
  winner.send(loser)
  expect([winner.map.get('a'), loser.map.get('a')]).toEqual(['won', 'won'])
})

test("undo leaves a later write of someone else's alone, and goes on to the step before", () => {
  const [other, me] = users(1, 2)
  me.map.set('b', 'mine')
  other.map.set('a', 'lost')
  me.map.set('a', 'mine')
  me.send(other)
  other.map.set('a', 'later')
  other.send(me)
  me.history.undo()
  expect(me.map.toJSON()).toEqual({ a: 'later', b: 'first' })
})

test('no run of writes, undos and redos loses a key that nobody deleted', () => {
  const user = fc.nat(2)
  const verb = fc.constantFrom('a', 'a', 'b', 'undo', 'undo', 'redo', 'send', 'send', 'pause', 'resume')
  const run = (actions) => {
    const all = users(1, 2, 3)
    for (const [at, [who, verb, whom]] of actions.entries()) {
      const { map, history, send } = all[who]
      if (verb === 'send') send(all[whom])
      else if (verb in history) history[verb]()
      else map.set(verb, at)
      for (const { map } of all) expect([map.has('a'), map.has('b')]).toEqual([true, true])
    }
    for (const from of all) for (const to of all) from.send(to)
    for (const { map } of all) expect(map.toJSON()).toEqual(all[0].map.toJSON())
  }
  fc.assert(fc.property(fc.array(fc.tuple(user, verb, user), { minLength: 40, maxLength: 80 }), run), {
    seed: 1,
    numRuns: 300,
  })
})

test('undoing the insertion of a nested type takes along what others put in it, and redo brings that back', () => {
  const [other, me] = users(1, 2)
  me.map.set('card', room.newNestedRecord({ note: room.newNestedText('mine') }))
  me.send(other)
  other.map.get('card').get('note').insert(4, ' and theirs')
  other.send(me)
  me.history.undo()
  expect(me.map.has('card')).toBe(false)
  me.history.redo()
  expect(me.map.get('card').toJSON()).toEqual({ note: 'mine and theirs' })
})
