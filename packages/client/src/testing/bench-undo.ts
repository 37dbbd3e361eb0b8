// What an undo costs with a full history, in a small document and a large one: `npm run bench:undo`.
import { fakeRoom } from './fake-transport.ts'

const STEPS = 1000

for (const size of [1000, 100_000]) {
  const { room, refCount } = await fakeRoom()
  const [shapes, list, text] = [room.newMap('shapes'), room.newList('list'), room.newText('text')]
  const anywhere = (step) => (step * 7919) % size
  room.bundle(() => {
    for (let at = 0; at < size; at++) {
      shapes.set(`${at}`, room.newNestedRecord({ x: 0, y: 0 }))
      list.insert(0, at)
      text.insert(0, 'x')
    }
  })
  const edits = {
    'move a shape': (step) => shapes.get(`${anywhere(step)}`).set('x', step),
    'delete a shape': (step) => shapes.delete(`${anywhere(step)}`),
    'delete from a list': (step) => list.delete(anywhere(step) % list.length),
    'type in a text': (step) => text.insert(anywhere(step), 'word'),
  }
  for (const [name, edit] of Object.entries(edits)) {
    const history = room.newHistory([shapes, list, text])
    for (let step = 1; step <= STEPS; step++) room.bundle(() => edit(step))
    const times = Array.from({ length: STEPS }, () => {
      const start = performance.now()
      history.undo()
      return performance.now() - start
    }).sort((a, b) => a - b)
    history.destroy()
    console.log(
      JSON.stringify({ size, name, p50Ms: times[STEPS / 2].toFixed(3), p99Ms: times[STEPS * 0.99].toFixed(3) }),
    )
  }
  refCount.logout()
}
