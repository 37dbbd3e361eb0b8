import * as Y from 'yjs'

/** A whiteboard as one update. Each shape is a nested map, and 8,200 of them take a MiB. */
export function board(shapes, clientID = 1) {
  const doc = Object.assign(new Y.Doc(), { clientID })
  const map = doc.getMap('shapes')
  doc.transact(() => {
    for (let id = 0; id < shapes; id++) {
      const shape = map.set(`shape ${id}`, new Y.Map())
      const fields = { type: 'ellipse', left: id % 1500, top: id % 900, width: 120, height: 90, stroke: 'crimson' }
      for (const [key, value] of Object.entries(fields)) shape.set(key, value)
    }
  })
  return Y.encodeStateAsUpdate(doc)
}
