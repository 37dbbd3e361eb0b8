// Subdocuments as the server keeps them, on the embedded store and on a cluster. Raw clients never send anything twice.

import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join as joinPath } from 'node:path'
import { Symphony } from '@symphony/node'
import { subdocRoomName } from '@symphony/protocol'
import { INSTALL_TIMEOUT_MS, readBucket, serve, tempDir } from '@symphony/testkit'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'
import { webhookReceiver } from '../events/testing/receivers.ts'
import { appendText, join, knock, readText } from '../testing/harness.ts'
import { roomUrl } from '../testing/raw-client.ts'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere, serverHere } from '../testing/server-here.ts'
import { sharedAws, testCluster } from '../testing/services.ts'
import { query, replaceSnapshot } from '../testing/store.ts'
import { all, write } from './testing/backend.ts'

const GUIDS = ['Page', 'page', 'a/b*c%2F ?#.\u0000', 'é', 'e\u0301', '語'.repeat(85)]
const MAX_SUBDOCS = 8
const LIMITED = { SYMPHONY_MAX_SUBDOCS: String(MAX_SUBDOCS) }

/** A backend, and ways to the subdocuments of one room. */
function bookAt({ url }, room: string) {
  const backend = new Symphony({ url })
  return {
    backend,
    child: (...guids: string[]) => guids.reduce(subdocRoomName, room),
    append: (guid: string, text: string) =>
      backend.subdocs.edit(room, guid, (doc) => doc.getText('text').insert(doc.getText('text').length, text)),
    /** The text of each subdocument that has any. */
    async texts(version?: string) {
      const found: Record<string, unknown> = {}
      for (const { guid } of await backend.subdocs.list(room, { version })) {
        const { text } = await backend.subdocs.getJson(room, guid, { version })
        if (text) found[guid] = text
      }
      return found
    },
  }
}

/** A server of the test's own. */
async function embedded(env = {}, room = 'book') {
  const a = await serverHere({ env })
  return { a, ...bookAt(a, room) }
}

async function oneServer() {
  const server = await serve({ env: LIMITED })
  const files = () => readdirSync(server.dataDir).map((name) => readFileSync(joinPath(server.dataDir, name), 'latin1'))
  return { a: server, b: server, stored: async () => files().join(), stop: () => server.kill() }
}

async function twoServers() {
  const failures: string[] = []
  const cluster = await testCluster({
    aws: await sharedAws('moto'),
    env: { ...LIMITED, SYMPHONY_ROUTING: 'false' },
    // The servers log this for a fault of their own.
    onLine: (line) => line.includes('"msg":"room failed"') && failures.push(line),
  })
  const { servers, redis } = cluster
  async function stored() {
    const keys = (await redis.command('KEYS', '*:journal*')).split(/\s+/).filter((key) => key.startsWith('symphony:'))
    const journals = await Promise.all(keys.map((key) => redis.command('XRANGE', key, '-', '+')))
    return JSON.stringify([await readBucket(cluster.routes.s3, cluster.name), journals])
  }
  async function stop() {
    await Promise.all(servers.map((server) => server.kill()))
    await cluster.stop()
    expect(failures).toEqual([])
  }
  return { a: servers[0], b: servers[1], stored, stop }
}

describe.each([
  ['the embedded store', oneServer],
  ['a cluster', twoServers],
])('on %s', (_name, start) => {
  let site: Awaited<ReturnType<typeof start>>
  beforeAll(async () => {
    site = await start()
  }, INSTALL_TIMEOUT_MS)
  afterAll(() => site?.stop())

  /** It is deleted afterwards, so that the next test's export and looks at the stores find no content but its own. */
  function newBook() {
    const room = `book-${randomUUID()}`
    const book = bookAt(site.a, room)
    onTestFinished(() => book.backend.deleteRoom(room).catch(({ code }) => expect(code).toBe('room_deleted')))
    return { ...site, ...book, room }
  }

  test('P1: any guid is stored on its own, creates its room, and outlives a kill', async () => {
    const { a, b, backend, room, child, texts } = newBook()
    await Promise.all(GUIDS.map((guid) => appendText(b, child(guid), `in ${guid}`)))
    await b.restart()

    expect(await texts()).toEqual(Object.fromEntries(GUIDS.map((guid) => [guid, `in ${guid}`])))
    // Where it is nested does not matter, so a page can move to another parent.
    expect(await readText(a, child('elsewhere', 'Page'))).toBe('in Page')
    expect(await all(backend.storedRooms({ prefix: room, deleted: true }))).toEqual([{ id: room }])
    await expect.poll(async () => (await all(backend.rooms({ prefix: room }))).map(({ id }) => id)).toEqual([room])
  })

  test('P6: a deletion closes and erases them, and no old copy lands in the next room', async () => {
    const { a, b, backend, stored, room, child, append } = newBook()
    await append('kept', 'ERASED version')
    await backend.createVersion(room, { name: 'Draft' })
    const ada = await join(b, child('kept', 'nested'))
    ada.text.insert(0, 'ERASED journal')
    await ada.saved()
    const reader = await join(b, child('never edited'))
    expect(await stored()).toMatch(/ERASED version.*ERASED journal|ERASED journal.*ERASED version/s)

    await backend.deleteRoom(room)
    expect([(await ada.closed).code, (await reader.closed).code]).toEqual([4410, 4410])
    expect((await (await knock(a, child('kept'))).closed).code).toBe(4410)
    await expect.poll(async () => (await stored()).includes('ERASED'), { interval: 300 }).toBe(false)

    await backend.createRoom(room)
    expect((await (await knock(b, child('kept'), { generation: 0 })).closed).code).toBe(4410)
    const fresh = await join(b, child('kept'), { generation: 1 })
    expect([fresh.received('welcome')[0].generation, fresh.text.toString()]).toEqual([1, ''])
    expect(await backend.subdocs.list(room)).toEqual([])
  })

  test('a version keeps them as they were, and a restore brings them back through a compaction', async () => {
    const { b, backend, stored, room, child, append, texts } = newBook()
    await backend.edit(room, (doc) => doc.getMap('pages').set('one', new Y.Doc({ guid: 'one' })))
    await append('one', 'first')
    await appendText(b, child('two'), 'second')
    const { id } = await backend.createVersion(room, { name: 'Draft' })
    await append('one', ' and more')
    await append('three', 'UNWANTED')
    await backend.edit(room, (doc) => doc.getMap('pages').delete('one'))
    expect(await texts(id)).toEqual({ one: 'first', two: 'second' })

    const old = await join(b, child('one'))
    await backend.compactRoom(room)
    expect(await old.closed).toEqual({ code: 4410, reason: 'the room was compacted' })
    const later = { one: 'first and more', two: 'second', three: 'UNWANTED' }
    expect(await texts()).toEqual(later)
    const writers = Y.parseUpdateMeta(await backend.subdocs.getUpdate(room, 'one')).to
    expect(writers.size).toBe(1)

    const watcher = await join(b, child('one'), { generation: 1 })
    const { kept } = await backend.restoreVersion(room, id)
    await expect.poll(() => watcher.text.toString()).toBe('first')
    expect(await texts()).toEqual({ one: 'first', two: 'second' })
    expect(await backend.getJson(room)).toEqual({ pages: { one: { guid: 'one' } } })
    expect(await texts(kept.id)).toEqual(later)

    await backend.deleteVersion(room, kept.id)
    await backend.subdocs.delete(room, 'three')
    await expect.poll(async () => (await stored()).includes('UNWANTED'), { interval: 300 }).toBe(false)
    await expect(backend.subdocs.delete(room, 'two')).resolves.toBeUndefined()
    await backend.restoreVersion(room, id)
    expect(await texts()).toEqual({ one: 'first', two: 'second' })
  })

  test('P7: only edited ones count against the limit, however many race for the last place', async () => {
    const { a, b, backend, room, child, append } = newBook()
    const clients = await Promise.all(Array.from({ length: MAX_SUBDOCS + 5 }, (_, at) => join(a, child(`page ${at}`))))
    for (const client of clients) client.send({ type: 'step2', update: Y.encodeStateAsUpdate(client.doc) })
    await Promise.all(clients.map((client) => client.saved()))
    expect(await all(backend.storedRooms({ prefix: room }))).toEqual([])

    for (const client of clients) client.text.insert(0, 'x')
    const outcomes = await Promise.all(
      clients.map((client) =>
        client.saved().then(
          () => null,
          () => client.closed,
        ),
      ),
    )
    const refusal = { code: 4413, reason: `the room is at its limit of ${MAX_SUBDOCS} subdocuments` }
    expect(outcomes.filter(Boolean)).toEqual(Array(5).fill(refusal))
    await expect(appendText(b, child('late'), 'x')).rejects.toThrow(refusal.reason)
    await expect(append('late', 'x')).rejects.toMatchObject({ code: 'over_limit' })

    const [{ guid }] = await backend.subdocs.list(room)
    await expect(backend.subdocs.delete(room, guid)).rejects.toMatchObject({ code: 'subdoc_in_use' })
    for (const client of clients) client.close()
    await expect.poll(() => backend.subdocs.delete(room, guid).then(() => true)).toBe(true)
    await append('late', 'x')
    expect(await backend.subdocs.getJson(room, guid)).toEqual({})
  })

  test('an export takes them and their versions to another store, and erases them with their room', async () => {
    const { a, backend, room, append, texts } = newBook()
    for (const guid of GUIDS) await append(guid, 'OLD')
    const { id } = await backend.createVersion(room, { name: 'Draft' })
    await append('page', ' and new')
    const target = await embedded({}, room)
    const folder = tempDir()

    async function move() {
      expect(await runHere(['export', folder, '--url', a.url])).toMatchObject({ code: 0 })
      expect(await runHere(['import', folder, '--url', target.a.url])).toMatchObject({ code: 0 })
      expect(await target.texts()).toEqual(await texts())
    }
    await move()
    await append('page', ', merged')
    await move()
    await backend.compactRoom(room)
    await append('page', ', compacted')
    await move()
    expect((await target.texts()).page).toBe('OLD and new, merged, compacted')
    await target.backend.restoreVersion(room, id)
    expect(await target.texts()).toEqual(Object.fromEntries(GUIDS.map((guid) => [guid, 'OLD'])))

    await backend.deleteRoom(room)
    await runHere(['export', folder, '--url', a.url])
    expect(readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.subdoc'))).toEqual([])
  })
})

test("P5: a subdocument has its room's access and revocations, and only the SDK's dialect opens one", async () => {
  const { server, backend } = await guardedServerHere()
  const { child } = bookAt(server, 'book')
  const hello = async (user, rooms) => ({ token: await backend.token({ user, rooms }) })
  const ada = await join(server, child('a', 'b'), await hello('ada', { book: 'write' }))
  const bo = await join(server, child('b'), await hello('bo', { book: 'read' }))
  bo.text.insert(0, 'by a reader')
  await bo.sync()
  expect(await all(backend.storedRooms())).toEqual([])
  const outsider = await knock(server, child('a'), await hello('cy', { '*': 'write', book: 'none' }))
  expect((await outsider.closed).code).toBe(4403)

  await backend.revoke({ room: 'book' })
  expect([(await ada.closed).code, (await bo.closed).code]).toEqual([4403, 4403])

  const { token } = await hello('di', { book: 'write' })
  for (const name of ['book*0*doc:a', 'book*', 'book*doc:%61', 'book*other:a']) {
    expect((await (await knock(server, name, { token })).closed).code, name).toBe(4400)
  }
  const stock = new WebSocket(`${roomUrl(server.url, child('a'))}?token=${token}`)
  expect(await new Promise((resolve) => stock.on('error', resolve))).toHaveProperty(
    'message',
    expect.stringContaining('400'),
  )
})

test('P7: depth, the length of a guid and the size of all are limited, and a full room takes deletions', async () => {
  const { a, backend, child, append } = await embedded({
    SYMPHONY_MAX_SUBDOC_DEPTH: '2',
    SYMPHONY_MAX_SUBDOC_BYTES: '10000',
  })
  for (const [name, reason] of [
    [child('a', 'b', 'c'), 'subdocuments are nested past the limit of 2 levels'],
    [child('x'.repeat(257)), "a subdocument's guid is past the limit of 256 bytes"],
  ]) {
    expect(await (await knock(a, name)).closed).toEqual({ code: 4413, reason })
  }
  await expect(append('..', 'x')).rejects.toMatchObject({ code: 'malformed', field: 'guid' })

  await append('a', 'x'.repeat(6000))
  await a.stop()
  await a.restart()
  await expect(appendText(a, child('b'), 'x'.repeat(6000))).rejects.toThrow(
    "4413 the limit of 10000 bytes for all of a room's subdocuments is reached",
  )
  await backend.subdocs.edit('book', 'a', (doc) => doc.getText('text').delete(0, 5000))
  await expect.poll(() => append('b', 'x'.repeat(6000)).then(() => true)).toBe(true)
})

test("its edits are its room's updates, and its connections are nobody's news", async () => {
  const receiver = await webhookReceiver()
  onTestFinished(receiver.close)
  const { a, backend, child } = await embedded({ ...receiver.env, SYMPHONY_EVENT_TYPES: '*' })
  const before = await backend.createRoom('book')
  await expect.poll(() => receiver.events.length).toBe(2)
  const ada = await join(a, child('page'))
  ada.broadcast('hello')
  ada.text.insert(0, 'x')
  await ada.saved()
  const after = await backend.getRoom('book')
  expect([after.updatedAt > before.updatedAt, after.connections]).toEqual([true, 0])
  await expect
    .poll(() => all(backend.rooms()))
    .toMatchObject([{ id: 'book', updatedAt: after.updatedAt, connections: 0 }])

  await a.stop()
  expect(receiver.events.slice(2).map(({ type, room }) => `${type} ${room}`)).toEqual(['room.updated book'])
  await a.restart()
  expect(await readText(a, child('page'))).toBe('x')
  expect((await backend.getRoom('book')).updatedAt).toBe(after.updatedAt)
})

test('a damaged one is named and costs its room nothing, and a version brings it back', async () => {
  const { a, backend, append, texts } = await embedded()
  await write(backend, 'book', 'cover')
  await append('page', 'text')
  const { id } = await backend.createVersion('book', { name: 'Draft' })
  await a.stop()
  const [{ room }] = query<{ room: string }>(a.dataDir, `SELECT room FROM snapshots WHERE room <> 'book'`)
  replaceSnapshot(a.dataDir, room, Buffer.from('not a snapshot'))
  await a.restart()

  await expect(backend.restoreVersion('book', id)).rejects.toThrow('doc:page is damaged')
  expect((await backend.getRoom('book')).generation).toBe(0)
  await backend.subdocs.delete('book', 'page')
  await backend.restoreVersion('book', id)
  expect(await texts()).toEqual({ page: 'text' })
})

test('a version can be restored again after what it brought back was emptied and compacted', async () => {
  const { a, backend, append, texts } = await embedded()
  await backend.createRoom('book')
  const blank = await backend.createVersion('book', { name: 'Blank' })
  await write(backend, 'book', 'cover')
  await append('page', 'text')
  const { id } = await backend.createVersion('book', { name: 'Draft' })
  for (let round = 0; round < 2; round++) {
    await backend.restoreVersion('book', blank.id)
    await backend.compactRoom('book')
    await backend.restoreVersion('book', id)
    expect([await readText(a, 'book'), await texts()]).toEqual(['cover', { page: 'text' }])
  }
})

test('restoring a damaged room restores its subdocuments too, and keeps what they had', async () => {
  const { a, backend, append, texts } = await embedded()
  await write(backend, 'book', 'cover')
  await append('page', 'text')
  const { id } = await backend.createVersion('book', { name: 'Draft' })
  await append('page', ' and more')
  await a.stop()
  replaceSnapshot(a.dataDir, 'book', Buffer.from('not a snapshot'))
  await a.restart()

  await backend.restoreVersion('book', id)
  expect([await readText(a, 'book'), await texts()]).toEqual(['cover', { page: 'text' }])
  const [newest] = await all(backend.versions('book'))
  expect(await texts(newest.id)).toEqual({ page: 'text and more' })
})

test('an export names a damaged one, keeps its earlier file, and takes the rest of the room', async () => {
  const { a, append } = await embedded()
  const target = await embedded()
  const folder = tempDir()
  for (const guid of ['damaged', 'sound']) await append(guid, 'first')
  await runHere(['export', folder, '--url', a.url])
  await append('sound', ' and more')
  await a.stop()
  replaceSnapshot(a.dataDir, 'book*0*doc:damaged', Buffer.from('not a snapshot'))
  await a.restart()

  expect(await runHere(['export', folder, '--url', a.url])).toMatchObject({
    code: 1,
    output: expect.stringContaining('all of it is exported but the subdocuments "damaged"'),
  })
  await runHere(['import', folder, '--url', target.a.url])
  expect(await target.texts()).toEqual({ damaged: 'first', sound: 'first and more' })
})

test("an import names a changed file, puts a room back with --room, and never deletes a subdocument's own edits", async () => {
  const [source, target] = [await embedded(), await embedded()]
  const [folder, later] = [tempDir(), tempDir()]
  await source.append('one', 'first')
  await source.append('two', 'second')
  await runHere(['export', folder, '--url', source.a.url])
  await runHere(['import', folder, '--url', target.a.url])
  await target.append('one', ', only here')
  await source.backend.deleteRoom('book')
  await runHere(['export', later, '--url', source.a.url])
  expect((await runHere(['import', later, '--url', target.a.url])).output).toContain('so it is left as it is')
  expect(await target.texts()).toEqual({ one: 'first, only here', two: 'second' })

  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.subdoc'))
  const second = files.map((name) => joinPath(folder, name)).find((file) => readFileSync(file).includes('second'))
  writeFileSync(second, 'changed')
  await source.backend.createRoom('book')
  expect(await runHere(['import', folder, '--url', source.a.url, '--room', 'book'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('but the subdocuments "two" (its file is missing or has changed)'),
  })
  expect(await source.texts()).toEqual({ one: 'first' })
})
