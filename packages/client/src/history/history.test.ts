import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { SharedMap } from '../shared/collections.ts'
import { fakeRoom } from '../testing/fake-transport.ts'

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

test("undo leaves a later write of someone else's alone, and uses one step for it", () => {
  const [other, me] = users(1, 2)
  me.map.set('b', 'mine')
  other.map.set('a', 'lost')
  me.map.set('a', 'mine')
  me.send(other)
  other.map.set('a', 'later')
  other.send(me)
  expect([me.history.undo(), me.history.canRedo(), me.map.toJSON()]).toEqual([false, false, { a: 'later', b: 'mine' }])
  expect([me.history.undo(), me.map.toJSON()]).toEqual([true, { a: 'later', b: 'first' }])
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

test('a nested type that someone else has written in stays, until they take that back', () => {
  const [other, me] = users(1, 2)
  for (const key of ['kept', 'gone']) me.map.set(key, room.newNestedRecord({ note: room.newNestedText('mine') }))
  me.send(other)
  other.map.get('kept').get('note').insert(4, ' and theirs')
  other.map.get('gone').set('colour', 'teal')
  other.history.undo()
  other.send(me)
  expect([me.history.undo(), me.history.undo()]).toEqual([true, false])
  expect(me.map.toJSON()).toEqual({ a: 'first', b: 'first', kept: { note: 'mine and theirs' } })
})

test('P7: a key that is overwritten again and again keeps nothing old in the document', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  for (let count = 0; count < 10_000; count++) map.set('key', `${count}`.padEnd(1024))
  expect(Y.encodeStateAsUpdate(room.doc).length).toBeLessThan(2048)
  expect(undoAll(history, map)).toHaveLength(1000)
  expect(map.get('key').trim()).toBe('8999')
})

test('P7: copies are followed for as long as a step may need them', () => {
  const [list, map] = [room.newList('l'), room.newMap('m')]
  const history = room.newHistory([list, map])
  list.push('first')
  for (let round = 0; round < 1500; round++) {
    list.delete(0)
    history.undo()
  }
  expect([history.undo(), list.toArray()]).toEqual([true, []])
})

test('a drag is undone by one small edit, and stops at a value that someone else wrote meanwhile', () => {
  const [other, me] = users(1, 2)
  me.history.pause()
  for (let x = 0; x < 500; x++) {
    me.map.set('a', x)
    me.map.set('b', x)
    if (x !== 250) continue
    me.send(other)
    other.map.set('b', 'theirs')
    other.send(me)
  }
  me.history.resume()
  const clock = Y.getState(me.doc.store, 2)
  me.history.undo()
  expect([me.map.toJSON(), Y.getState(me.doc.store, 2) - clock]).toEqual([{ a: 'first', b: 'theirs' }, 2])
})

test.each([Number.NaN, { x: Number.NaN }, new Uint8Array([1]), 5n, null, '😀'])('a write of %o is undone', (value) => {
  const map = room.newMap('m')
  const history = map.newHistory()
  map.set('a', value).set('a', room.newNestedMap({ value }))
  expect(undoAll(history, map)).toEqual([{ a: value }, {}])
})

test('edits by listeners are each recorded as they were made, and one that answers an undo belongs to it', () => {
  const map = room.newMap('m')
  const history = map.newHistory()
  const stop = room.subscribe(map, () => {
    stop()
    map.set('a', 2).set('a', 3).set('b', 1)
  })
  map.set('a', 1)
  expect(undoAll(history, map)).toEqual([{ a: 3 }, { a: 2 }, { a: 1 }, {}])

  const stopAgain = room.subscribe(map, () => {
    stopAgain()
    map.set('seen', true)
  })
  history.redo()
  expect([history.canRedo(), history.undo(), map.toJSON()]).toEqual([true, true, {}])
})

test('formats come back with deleted text, also those that arrived before the text was asked for', () => {
  connection.accept()
  const other = new Y.Doc()
  other.getText('t').applyDelta([{ insert: 'a' }, { insert: 'bc', attributes: { bold: true } }, { insert: 'd' }])
  connection.deliver({ type: 'update', update: Y.encodeStateAsUpdate(other) })
  const text = room.newText('t')
  const history = text.newHistory()
  text.delete(1, 2)
  history.undo()
  expect(text.yjs.toDelta()).toEqual(other.getText('t').toDelta())
})

test('undoing a format leaves one that someone else has set since', () => {
  const [other, me] = users(1, 2)
  me.map.set('note', room.newNestedText('abcd'))
  const noteOf = ({ map }) => map.get('note').yjs
  noteOf(me).format(0, 4, { colour: 'red' })
  me.send(other)
  noteOf(other).format(1, 1, { colour: 'blue' })
  noteOf(other).format(3, 1, { bold: true })
  other.send(me)
  me.history.undo()
  expect(noteOf(me).toDelta()).toEqual([
    { insert: 'a' },
    { insert: 'b', attributes: { colour: 'blue' } },
    { insert: 'c' },
    { insert: 'd', attributes: { bold: true } },
  ])
})

test('XML and subdocuments inside what was deleted come back too', () => {
  const map = room.newMap('m')
  const paragraph = new Y.XmlElement('p')
  paragraph.setAttribute('class', 'lead')
  paragraph.insert(0, [new Y.XmlText('Hello')])
  map.yjs.set('all', Y.Array.from([paragraph, new Y.Doc({ guid: 'child' })]))
  const history = map.newHistory()
  map.delete('all')
  history.undo()
  const [xml, child] = map.yjs.get('all').toArray()
  expect([xml.toString(), child.guid]).toEqual(['<p class="lead">Hello</p>', 'child'])
  expect([history.redo(), map.size]).toEqual([true, 0])
})
