import { createRequire } from 'node:module'
import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { guardedServer, write } from '../backend/testing/backend.ts'

// Yjs's CommonJS build is a copy of its own.
const Second = createRequire(import.meta.url)('yjs')

function updateOf(text) {
  const doc = new Y.Doc()
  doc.getText('other').insert(0, text)
  return Y.encodeStateAsUpdate(doc)
}

const CHANGES = {
  'in a map': (doc, Yjs) => doc.getMap('map').set('key', new Yjs.Map()),
  'in a list': (doc, Yjs) => doc.getArray('list').push([new Yjs.Text('x')]),
  'in XML': (doc, Yjs) => doc.getXmlFragment('xml').insert(0, [new Yjs.XmlElement('p')]),
  embedded: (doc, Yjs) => doc.getText('text').insertEmbed(0, new Yjs.Map([['x', 1]])),
  'in a delta, later': async (doc, Yjs) => {
    await Promise.resolve()
    doc.getText('text').applyDelta([{ insert: new Yjs.Map([['x', 1]]) }])
  },
  'as a root': (doc, Yjs) => doc.get('root', Yjs.Map).set('x', 1),
  'by an update': (doc, Yjs) => Yjs.applyUpdate(doc, updateOf('x')),
}

test("edit and createRoom refuse a second Yjs's content and store nothing, but take the same from the first", async () => {
  const { backend } = await guardedServer()
  await write(backend, 'room', 'kept')
  const before = await backend.getUpdate('room')
  const refusal = { code: 'malformed', message: expect.stringContaining('second copy of Yjs') }
  for (const [name, change] of Object.entries(CHANGES)) {
    const withSecond = (doc) => change(doc, Second)
    await expect(backend.edit('room', withSecond), name).rejects.toMatchObject(refusal)
    await expect(backend.createRoom(name, withSecond), name).rejects.toMatchObject(refusal)
    // It would be `room_exists`, had the refused call made the room.
    await backend.createRoom(name, (doc) => change(doc, Y))
  }
  expect(await backend.getUpdate('room')).toEqual(before)

  await backend.edit('room', (doc) => doc.getText('text').insertEmbed(0, { image: 'sun.png' }))
})
