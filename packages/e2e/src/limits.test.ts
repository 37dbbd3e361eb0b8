import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { appendText, join, knock, lineTo, readText, testServer } from './testing/harness.ts'
import { restartHere, serverHere } from './testing/server-here.ts'
import { upgradeStatus } from './testing/stock-client.ts'
import { typed } from './testing/updates.ts'

const overLimit = (limit: RegExp) => ({ code: 4413, reason: expect.stringMatching(limit) })

test('P7: a full document refuses new content, and takes it again after a deletion', async () => {
  const env = { SYMPHONY_MAX_DOCUMENT_BYTES: '8KiB' }
  const server = await testServer({ env })
  await appendText(server, 'full', 'a'.repeat(6000))
  const [writer, eraser] = [await join(server, 'full'), await join(server, 'full')]
  writer.text.insert(0, 'b'.repeat(6000))
  expect(await writer.closed).toEqual(overLimit(/document/))
  expect(await readText(server, 'full')).toBe('a'.repeat(6000))

  eraser.text.delete(0, 6000)
  await eraser.saved()
  await appendText(server, 'full', 'c'.repeat(6000))
  const restarted = await restartHere(server, env)
  expect(await readText(restarted, 'full')).toBe('c'.repeat(6000))
})

test('P3, P7: a document over a lowered limit still loads whole, and takes deletions', async () => {
  const before = await testServer()
  await appendText(before, 'large', 'a'.repeat(6000))
  await before.kill()

  const server = await serverHere({ dataDir: before.dataDir, env: { SYMPHONY_MAX_DOCUMENT_BYTES: '1KiB' } })
  const client = await join(server, 'large')
  client.text.delete(0, 1000)
  await client.saved()
  client.text.insert(0, 'more')
  expect(await client.closed).toEqual(overLimit(/document/))
  expect(await readText(server, 'large')).toBe('a'.repeat(5000))
})

test('P7: initial content is held to the document limit', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_DOCUMENT_BYTES: '4KiB' } })
  const doc = new Y.Doc()
  doc.getText('text').insert(0, 'a'.repeat(6000))
  const creator = await knock(server, 'new', { initial: Y.encodeStateAsUpdate(doc) })
  expect(await creator.closed).toEqual(overLimit(/document/))
  expect(await readText(server, 'new')).toBe('')
})

test.each([{ SYMPHONY_MAX_MESSAGE_BYTES: '4KiB' }, { SYMPHONY_MAX_DOCUMENT_BYTES: '2KiB' }])(
  'P7: with %o, a message can have 4 KiB and no more',
  async (env) => {
    const server = await serverHere({ env })
    const client = await join(server, 'room')
    const ignored = (length: number) => new Uint8Array(length).fill(100)
    client.socket.send(ignored(4096))
    await client.sync()
    client.socket.send(ignored(4097))
    expect(await client.closed).toEqual(overLimit(/message/))
  },
)

test('P7: presence and events pass up to their size limit, and close their sender beyond it', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_PRESENCE_BYTES: '1KiB' } })
  const [watcher, present, loud] = await Promise.all([1, 2, 3].map(() => join(server, 'room')))
  const [small, large] = ['s'.repeat(1000), 'L'.repeat(1100)]
  present.sendPresence({ note: small })
  loud.broadcast(small)
  await expect.poll(() => watcher.presence.get(present.doc.clientID)).toMatchObject({ note: small })

  present.sendPresence({ note: large })
  loud.broadcast(large)
  expect(await present.closed).toEqual(overLimit(/presence/))
  expect(await loud.closed).toEqual(overLimit(/event/))
  await expect.poll(() => watcher.presence.size).toBe(0)
  await watcher.sync()
  expect(watcher.received('event').map(({ event }) => event)).toEqual([small])
})

test.each(['one update', 'an update for each level'])('P7: nesting is bounded, in %s', async (how) => {
  const env = { SYMPHONY_MAX_NESTING: '8' }
  const server = await testServer({ env })
  const depthOf = (map?: Y.Map<unknown>): number => (map ? 1 + depthOf(map.get('child') as Y.Map<unknown>) : 0)
  async function nest(room: string, depth: number) {
    const client = await join(server, room)
    const build = () => {
      let map = client.doc.getMap('map')
      for (let level = 1; level < depth; level++) map = map.set('child', new Y.Map())
    }
    if (how === 'one update') client.doc.transact(build)
    else build()
    return client
  }

  await (await nest('shallow', 8)).saved()
  expect(await (await nest('deep', 12)).closed).toEqual(overLimit(/nest/))
  const restarted = await restartHere(server, env)
  expect(depthOf((await join(restarted, 'shallow')).doc.getMap('map'))).toBe(8)
  // The root, and eight levels in it.
  expect(depthOf((await join(restarted, 'deep')).doc.getMap('map'))).toBeLessThanOrEqual(9)
})

test('P7: a full room turns newcomers away until someone leaves, and other rooms stay open', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_ROOM_CONNECTIONS: '2' } })
  const [first] = [await join(server, 'full'), await join(server, 'full')]
  expect(await (await knock(server, 'full')).closed).toEqual({ code: 1013, reason: expect.stringMatching(/room/) })
  expect(await upgradeStatus(server.url, 'full')).toBe(503)
  expect(await upgradeStatus(server.url, 'other')).toBe(101)

  first.close()
  await expect.poll(() => upgradeStatus(server.url, 'full')).toBe(101)
})

test('P7: of many who arrive at once while a room loads, only as many as fit get in', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_ROOM_CONNECTIONS: '3' } })
  const results = await Promise.allSettled(Array.from({ length: 20 }, () => join(server, 'rush')))
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(3)
})

test('P7: a full server turns newcomers away until someone leaves', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_CONNECTIONS: '2' } })
  const [first] = [await join(server, 'a'), await join(server, 'b')]
  expect(await (await knock(server, 'c')).closed).toEqual({ code: 1013, reason: expect.stringMatching(/server/) })
  expect(await upgradeStatus(server.url, 'c')).toBe(503)
  expect((await fetch(`${server.httpUrl}/healthz`)).status).toBe(200)

  first.close()
  await expect.poll(() => upgradeStatus(server.url, 'c')).toBe(101)
})

test('P7: events past the rate are dropped with a notice, and later ones pass again', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_EVENTS_PER_SECOND: '5' } })
  const [sender, watcher] = [await join(server, 'room'), await join(server, 'room')]
  const events = () => watcher.received('event').map(({ event }) => event)
  for (let i = 0; i < 100; i++) sender.broadcast(i)
  await expect.poll(() => sender.received('notice')[0]).toMatchObject({ code: 'event_rate' })

  await expect
    .poll(() => {
      sender.broadcast('later')
      return events()
    })
    .toContain('later')
  expect(events().slice(0, 5)).toEqual([0, 1, 2, 3, 4])
  expect(events().indexOf('later')).toBeLessThan(20)
})

test('P4, P7: a reader that stalls is closed, while its room and others go on', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_UNSENT_BYTES: '256KiB' } })
  const line = await lineTo(server)
  const [stalled, writer] = [await join(line, 'busy'), await join(server, 'busy')]
  stalled.sendPresence({ name: 'stalled' })
  await expect.poll(() => writer.presence.has(stalled.doc.clientID)).toBe(true)

  line.stall()
  // The kernel's buffers fill first. Each value replaces the last, so the document stays small.
  for (let i = 0; i < 1000 && writer.presence.has(stalled.doc.clientID); i++) {
    writer.doc.getMap('map').set('blob', new Uint8Array(100_000).fill(i))
    await writer.saved()
  }
  line.restore()
  expect(await stalled.closed).toEqual({ code: 1013, reason: expect.stringMatching(/slow|unsent/) })
  await appendText(server, 'quiet', 'unharmed')
  const blobOf = ({ doc }) => doc.getMap('map').get('blob')
  expect(Buffer.compare(blobOf(await join(server, 'busy')), blobOf(writer))).toBe(0)
})

test('a first sync, or one large message, may exceed the limit on unsent output', async () => {
  const server = await serverHere({ env: { SYMPHONY_MAX_UNSENT_BYTES: '16KiB' } })
  const watcher = await join(server, 'large')
  await appendText(server, 'large', 'a'.repeat(6_000_000))
  await expect.poll(() => watcher.text.length).toBe(6_000_000)
  await watcher.sync()
  expect((await (await join(server, 'large')).sync()).text.length).toBe(6_000_000)
})

test('P4: a writer that floods loses nothing, and neither does another room', async () => {
  const server = await testServer()
  const count = 50_000
  const updates = typed(...'x'.repeat(count))

  const [flooder, neighbour] = [await join(server, 'flooded'), await join(server, 'quiet')]
  for (const update of updates) flooder.send({ type: 'update', update })
  neighbour.text.insert(0, 'unharmed')
  await neighbour.saved()
  await flooder.saved()
  const restarted = await restartHere(server)
  expect(await readText(restarted, 'flooded')).toHaveLength(count)
  expect(await readText(restarted, 'quiet')).toBe('unharmed')
})
