import { expect, test } from 'vitest'
import { meet, start } from './testing/users.ts'

const DRAWN = { x: 0, y: 0, colour: 'ink' }

/** Two users of a board. Each action of `inTurn` reaches the other before the next. */
async function board() {
  const world = await start()
  const rooms = [(await world.join()).room, (await world.join()).room]
  const [a, b] = rooms.map((room) => {
    const shapes = room.newMap('shapes')
    const history = shapes.newHistory()
    return {
      room,
      shapes,
      draw: (id) => () => shapes.set(id, room.newNestedRecord(DRAWN)),
      move: (id, to) => () => room.bundle(() => shapes.get(id).set('x', to).set('y', to)),
      paint: (id, colour) => () => shapes.get(id).set('colour', colour),
      remove: (id) => () => shapes.delete(id),
      undo: () => history.undo(),
      redo: () => history.redo(),
    }
  })
  async function inTurn(...actions) {
    for (const action of actions) {
      await action()
      await meet(rooms)
    }
    await world.restart()
    const reloaded = (await world.join()).room.newMap('shapes').toJSON()
    expect([a.shapes.toJSON(), b.shapes.toJSON()]).toEqual([reloaded, reloaded])
    return reloaded
  }
  return { a, b, inTurn, world }
}

test("a move is undone after the shape's author has undone and redone", async () => {
  const { a, b, inTurn } = await board()
  expect(await inTurn(b.draw('1'), a.draw('2'), b.move('2', 5), a.undo, a.redo, b.undo)).toEqual({ 1: DRAWN, 2: DRAWN })
})

test('drawing a shape is undone after another has deleted it and brought it back', async () => {
  const { a, b, inTurn } = await board()
  expect(await inTurn(a.draw('1'), a.draw('2'), b.remove('2'), b.undo, a.undo)).toEqual({ 1: DRAWN })
})

test('a move is undone after another has deleted the shape and brought it back', async () => {
  const { a, b, inTurn } = await board()
  expect(await inTurn(a.draw('1'), a.move('1', 5), b.remove('1'), b.undo, a.undo)).toEqual({ 1: DRAWN })
})

test('a move is undone after another has moved the shape on and back', async () => {
  const { a, b, inTurn } = await board()
  const shapes = await inTurn(b.draw('1'), a.draw('2'), a.move('1', 5), b.move('1', 9), b.undo, a.undo)
  expect(shapes).toEqual({ 1: DRAWN, 2: DRAWN })
})

test('undoing a colour that another has replaced changes nothing', async () => {
  const { a, b, inTurn } = await board()
  const undo = () => expect(a.undo()).toBe(false)
  const shapes = await inTurn(a.draw('1'), a.paint('1', 'red'), b.move('1', 5), b.paint('1', 'blue'), undo)
  expect(shapes).toEqual({ 1: { x: 5, y: 5, colour: 'blue' } })
})

test('a shape that was deleted while its move was undone elsewhere comes back whole', async () => {
  const { a, b, inTurn } = await board()
  const apart = () => {
    a.room.disconnect()
    a.undo()
    b.remove('1')()
  }
  expect(await inTurn(a.draw('1'), a.move('1', 5), apart, b.undo)).toEqual({ 1: { ...DRAWN, x: 5, y: 5 } })
})

test('a nested text that is brought back is the same for everybody, and for the running server', async () => {
  const { a, inTurn, world } = await board()
  const edit = (change) => () => a.room.bundle(() => change(a.shapes.get('t')))
  const onServer = []
  const shapes = await inTurn(
    () => a.shapes.set('t', a.room.newNestedText('abc')),
    () => [1, 1].map((index) => a.shapes.get('t').delete(index)),
    a.undo,
    edit((text) => text.insert(2, 'XY')),
    a.remove('t'),
    a.undo,
    async () => onServer.push(await world.json()),
  )
  expect([shapes, onServer]).toEqual([{ t: 'abXYc' }, [{ shapes }]])
  a.undo()
  expect(a.shapes.toJSON()).toEqual({ t: 'abc' })
})
