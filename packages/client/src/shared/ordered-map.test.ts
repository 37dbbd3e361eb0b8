import fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { fakeRoom } from '../testing/fake-transport.ts'
import { SharedOrderedMap } from './collections.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const refused = (code) => expect.objectContaining({ code })
const orderOf = (map) => [...map.keys()].join('')

function meet(...rooms) {
  for (const from of rooms) for (const to of rooms) Y.applyUpdate(to.doc, Y.encodeStateAsUpdate(from.doc))
}

/** Two users whose map starts with these keys. */
async function pair(keys) {
  const rooms = [(await fakeRoom()).room, (await fakeRoom()).room]
  const maps = rooms.map((room) => room.newOrderedMap('cards'))
  for (const key of keys) maps[0].set(key, key.toUpperCase())
  meet(...rooms)
  return { rooms, maps, meet: () => meet(...rooms) }
}

test('it keeps the order that an array would, through sets, moves and deletions', async () => {
  const { room } = await fakeRoom()
  let count = 0
  const action = fc.tuple(fc.constantFrom('set', 'insert', 'move', 'delete'), fc.nat(7).map(String), fc.nat())
  const run = (actions) => {
    const map = room.newOrderedMap(`map ${count++}`)
    let model = []
    for (const [verb, key, number] of actions) {
      const [old, others] = [model.find(([name]) => name === key), model.filter(([name]) => name !== key)]
      const index = number % (others.length + 1)
      if (verb === 'delete') expect(map.delete(key)).toBe(!!old)
      else if (verb === 'move') expect(map.move(key, index)).toBe(!!old)
      else map.set(key, number, verb === 'insert' ? index : undefined)

      if (verb === 'delete') model = others
      else if (verb === 'move') model = old ? others.toSpliced(index, 0, old) : model
      else
        model = others.toSpliced(verb === 'insert' ? index : old ? model.indexOf(old) : model.length, 0, [key, number])
      expect([map.toJSON(), map.size, map.indexOf(key)]).toEqual([
        model,
        model.length,
        model.findIndex(([k]) => k === key),
      ])
    }
  }
  fc.assert(fc.property(fc.array(action, { minLength: 30 }), run), { seed: 1, numRuns: 50 })
})

test('two who move one item leave it there once, with the edit that one of them made', async () => {
  const { maps, meet } = await pair('abcd')
  maps[0].move('a', 3)
  maps[1].move('a', 1)
  maps[1].set('a', 'edited')
  meet()
  expect(maps[0].toJSON()).toEqual(maps[1].toJSON())
  expect(['bcda', 'bacd']).toContain(orderOf(maps[0]))
  expect(maps[0].get('a')).toBe('edited')
})

test('an item that one moves while another deletes it is gone', async () => {
  const { maps, meet } = await pair('ab')
  maps[0].move('a', 1)
  maps[1].delete('a')
  meet()
  expect(maps.map(orderOf)).toEqual(['b', 'b'])
})

test('there is room between items that were given one position, or none, or a bad one', async () => {
  const { rooms, maps, meet } = await pair('a')
  maps[0].set('b', 1)
  maps[1].set('c', 1)
  meet()
  maps[0].set('d', 1, 2)
  expect(orderOf(maps[0])).toBe('abdc')

  const raw = rooms[0].doc.getMap('cards')
  raw.set('x', new Y.Map([['value', 1]]))
  raw.set('y', new Y.Map(Object.entries({ value: 1, position: '' })))
  raw.set('not an entry', 5)
  expect(orderOf(maps[0])).toBe('yabdcx')
  maps[0].set('e', 1).set('f', 1, 0)
  expect(orderOf(maps[0])).toBe('fyabdcxe')
})

test('a move is one step, and undoing it leaves what others did to the item', async () => {
  const { maps, meet } = await pair('abc')
  const history = maps[0].newHistory()
  maps[0].set('d', 'D', 0).move('a', 3)
  meet()
  maps[1].set('a', 'edited')
  meet()
  history.undo()
  expect([orderOf(maps[0]), maps[0].get('a')]).toEqual(['dabc', 'edited'])
  history.undo()
  expect([orderOf(maps[0]), history.canUndo()]).toEqual(['abc', false])
})

test('a nested one is ordered for everybody, also when it is empty', async () => {
  const { rooms, meet } = await pair('')
  const draft = rooms[0].newNestedOrderedMap([
    ['2', rooms[0].newNestedText('two')],
    ['1', 'one'],
  ])
  expect(orderOf(draft)).toBe('21')
  rooms[0].newList('columns').push(draft, rooms[0].newNestedOrderedMap())
  meet()
  const columns = rooms[1].newList('columns')
  expect(columns.toArray()).toEqual([expect.any(SharedOrderedMap), expect.any(SharedOrderedMap)])
  columns.get(0).move('1', 0)
  expect(columns.toJSON()).toEqual([Object.entries({ 1: 'one', 2: 'two' }), []])
})

test('misuse is refused, and changes nothing', async () => {
  const { rooms, maps, meet } = await pair('ab')
  for (const index of [-1, 2, 0.5, undefined]) expect(() => maps[0].move('a', index)).toThrow(refused('out_of_range'))
  expect(() => maps[0].set('a', 'new', 2)).toThrow(refused('out_of_range'))
  expect(() => maps[0].set('c', undefined)).toThrow(refused('unshareable_value'))
  expect(() => maps[0].set('$ordered', 1)).toThrow(refused('invalid_argument'))
  expect(maps[0].toJSON()).toEqual(Object.entries({ a: 'A', b: 'B' }))

  rooms[0].newMap('plain').set('a', 1)
  meet()
  expect(() => rooms[0].newMap('cards')).toThrow(refused('type_mismatch'))
  for (const room of rooms) expect(() => room.newOrderedMap('plain')).toThrow(refused('type_mismatch'))
})
