import { Symphony } from '@symphony/node'
import { until } from '@symphony/testkit'
import * as Y from 'yjs'
import { collect, contentOf, SECRET, toBase64 } from '../testing/releases.ts'

const BOARD = 'acme/Board {100%} 日本'
/** Long enough to be split, both as an S3 key and as an export's file. */
const LONG = `long/${'é'.repeat(60)}`

function fill(doc) {
  doc.getText('text').insert(0, 'Plain, bold 🎻 and gone')
  doc.getText('text').format(7, 4, { bold: true })
  doc.getText('text').delete(14, 9)
  doc.getMap('map').set('shape', new Y.Map(Object.entries({ x: 1.5, tags: ['a', null] })))
  doc.getMap('map').set('bytes', Uint8Array.of(0, 255))
  doc.getArray('list').push([1, 'two', { three: true }])
  const paragraph = new Y.XmlElement('p')
  paragraph.setAttribute('lang', 'en')
  paragraph.insert(0, [new Y.XmlText('A paragraph')])
  doc.getXmlFragment('xml').insert(0, [paragraph])
}

const append = (words) => (doc) => doc.getText('text').insert(doc.getText('text').length, words, {})

/**
 * Puts one of everything in a server's stores, and leaves it running with edits that only its journal has.
 * Gives what a later release must find. Content is taken from the authors' documents, never read back.
 */
export async function populate(server) {
  const symphony = new Symphony({ url: server.url, secret: SECRET })
  const rooms = {}

  async function edit(room, change, generation = 0) {
    rooms[room] ??= { generation, versions: [] }
    rooms[room].content = await symphony.edit(room, (doc) => {
      change(doc)
      return contentOf(doc)
    })
  }

  async function keep(room, name) {
    rooms[room].versions.unshift({ ...(await symphony.createVersion(room, { name })), content: rooms[room].content })
  }

  await edit(BOARD, fill)
  await keep(BOARD, 'First draft ✓')
  await edit(BOARD, append(', revised'))
  await keep(BOARD, 'A name that is long enough to be split across the segments of a key')
  await edit(LONG, append('A long name'))
  for (const room of ['deleted', 'again']) {
    await symphony.edit(room, append('A former life'))
    await symphony.createVersion(room, { name: 'Erased' })
    await symphony.deleteRoom(room)
  }
  await symphony.createRoom('again')
  await edit('again', append('A second life'), 1)
  await keep('again', 'Of the second life')

  await edit('parked', append('Waiting'))
  const author = new Y.Doc()
  const updates = []
  Y.applyUpdate(author, await symphony.getUpdate('parked'))
  author.on('update', (update) => updates.push(update))
  for (const words of [' for this', ' was that']) append(words)(author)
  await symphony.applyUpdate('parked', updates[1])
  const parked = { room: 'parked', missing: toBase64(updates[0]), content: contentOf(author) }

  const tokens = []
  for (const [user, room, status] of [
    ['ada', 'again', 200],
    ['eve', 'again', 403],
    ['eve', 'parked', 200],
    ['mallory', 'parked', 403],
  ]) {
    tokens.push({ token: await symphony.token({ user, admin: true, ttlSeconds: 86_400 }), room, status })
  }
  await symphony.revoke({ user: 'mallory' })
  await symphony.revoke({ user: 'eve', room: 'again' })

  await server.stop()
  await server.restart()
  const catalog = await until('the catalog to list every room', async () => {
    const listed = await collect(symphony.rooms())
    return listed.length === Object.keys(rooms).length && listed.map(({ id, createdAt }) => ({ id, createdAt }))
  })

  const journaled = [BOARD, 'again', 'fresh']
  await edit('fresh', append('Never checkpointed'))
  for (const room of journaled) await edit(room, append(', and journaled'))
  return { madeAt: Date.now(), rooms, journaled, deleted: 'deleted', parked, tokens, catalog }
}
