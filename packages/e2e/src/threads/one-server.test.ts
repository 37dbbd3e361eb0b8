import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Symphony } from '@symphony/node'
import { serve, tempDir } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import { testSite } from '../access/site.ts'
import { webhookReceiver } from '../events/testing/receivers.ts'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere } from '../testing/server-here.ts'
import { SECRET, sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { EVENTS, peopleAt, type Site, shown, threadBehaviour } from './behaviour.ts'

let server: Awaited<ReturnType<typeof serve>>
let site: Site

beforeAll(async () => {
  const receiver = await webhookReceiver()
  server = await serve({ env: { ...receiver.env, ...EVENTS, SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } })
  site = { receiver, secret: SECRET, urls: [server.url, server.url] }
})
afterAll(async () => {
  await server?.kill()
  site?.receiver.close()
})

threadBehaviour(() => site)

const DATE = '2027-01-15T08:00:00.000Z'
const storedComment = (id, body = id) => ({
  id,
  user: 'ada',
  info: null,
  body,
  mentions: [],
  createdAt: DATE,
  editedAt: null,
})
const storedThread = (id, comments = [storedComment(id)]) => ({
  ...{ id, user: 'ada', anchor: null, metadata: {}, resolved: false, resolvedAt: null, createdAt: DATE },
  comments,
})
const ids = (count) => Array.from({ length: count }, (_, at) => `id${at}`)

test('a bad body names its field, and changes nothing', async () => {
  const { room, as, backend } = peopleAt(site)
  await backend.createRoom(room)
  for (const [field, value] of [
    ['body', undefined],
    ['body', ' \n'],
    ['body', 'é'.repeat(8193)],
    ['body', '\ud83d'],
    ['id', 'a/b'],
    ['id', '__proto__'],
    ['user', 'bo'],
    ['mentions', 'bo'],
    ['mentions', ['']],
    ['mentions', ids(51)],
    ['anchor', { path: [] }],
    ['anchor', { path: ['text'], from: 'no base64' }],
    ['anchor', { path: ['text'], quote: { text: 'x'.repeat(8192) } }],
    ['metadata', []],
    ['metadata', null],
    ['metadata', { constructor: 'Ferrari' }],
    ['metadata', { note: 'x'.repeat(4096) }],
    ['metadata', JSON.parse('{"a":{"__proto__":{}}}')],
  ]) {
    await expect(as('ada').create(room, { body: 'Fine', [field]: value })).rejects.toMatchObject({ status: 400, field })
  }
  await expect(as('ada').reply(room, 'none', { body: 'To what?' })).rejects.toMatchObject({ code: 'thread_not_found' })
  await expect(as('ada').delete(room, '..')).rejects.toMatchObject({ code: 'malformed', field: 'thread' })
  expect(await as('ada').list(room)).toEqual([])
  const largest = await as('ada').create(room, { id: 'constructor', body: 'é'.repeat(8192) })
  expect(await as('ada').list(room)).toEqual([largest])
})

test('a user whose info has a key that every object has can comment', async () => {
  const { room, backend } = peopleAt(site)
  await backend.createRoom(room)
  const info = { name: 'Ada', constructor: { constructor: 'Ferrari' }, team: { constructor: null } }
  const as = (info) => {
    const token = sign({ sub: 'ada', info, rooms: { [room]: 'write' } }, { secret: SECRET })
    return new Symphony({ url: server.url, token, timeoutMs: 60_000 }).threads
  }
  await as(info).create(room, { id: 't', body: 'First' })
  await as(JSON.parse('{"name":"Ada","__proto__":{"constructor":1}}')).reply(room, 't', { body: 'Second' })
  await backend.compactRoom(room)
  const { comments } = await backend.threads.get(room, 't')
  expect(JSON.stringify(comments.map((comment) => comment.info))).toBe(JSON.stringify([info, { name: 'Ada' }]))
})

test('P7: a full thread and a full room refuse more, and can be tidied', async () => {
  const { room, as, backend } = peopleAt(site)
  await backend.createRoom(room)
  const long = storedThread(
    'long',
    ids(500).map((id) => storedComment(id)),
  )
  await backend.threads.import(room, { threads: [long, ...ids(1999).map((id) => storedThread(id))], deleted: [] })
  await expect(as('ada').create(room, { body: 'More' })).rejects.toThrow('limit of 2000 threads')
  await expect(as('ada').reply(room, 'long', { body: 'More' })).rejects.toThrow('limit of 500 comments')
  await as('ada').delete(room, 'id0')
  await as('ada').create(room, { body: 'More' })
})

test('P4: a user past the rate is told when to come back, and holds up no other', async () => {
  const { room, token, as, backend } = peopleAt(site)
  await backend.createRoom(room)
  await as('ada').create(room, { id: 't', body: 'Open' })
  const init = { method: 'PATCH', headers: { authorization: `Bearer ${token('flood')}` }, body: '{"resolved":false}' }
  const send = () => fetch(`http://127.0.0.1:${server.port}/api/rooms/${encodeURIComponent(room)}/threads/t`, init)
  let [taken, answer] = [0, await send()]
  for (; answer.ok && taken < 1000; taken++) answer = await answer.json().then(send)
  expect(taken).toBeGreaterThanOrEqual(120)
  expect([answer.status, (await answer.json()).code]).toEqual([429, 'rate_limited'])
  expect(Number(answer.headers.get('retry-after'))).toBeGreaterThan(0)
  await as('ada').resolve(room, 't')
})

test('what is deleted leaves no text, even with keepDeleted, and a compaction drops its traces', async () => {
  const { room, as, backend, watch } = peopleAt(site)
  await backend.createRoom(room)
  await backend.updateRoom(room, { keepDeleted: true })
  await as('ada').create(room, { id: 'kept', body: 'SECRET' })
  await as('ada').reply(room, 'kept', { id: 'gone', body: 'SECRET' })
  await as('ada').editComment(room, 'kept', 'kept', { body: 'Public' })
  await as('ada').deleteComment(room, 'kept', 'gone')
  const sent = async () => Buffer.concat((await watch()).received('step2').map(({ update }) => update))
  expect((await sent()).includes('SECRET')).toBe(false)

  for (const id of ids(20)) await backend.threads.editComment(room, 'kept', 'kept', { body: id })
  const [threads, before] = [await as('ada').list(room), await sent()]
  await backend.compactRoom(room)
  expect((await sent()).length).toBeLessThan(before.length)
  expect(await as('ada').list(room)).toEqual(threads)
  await expect(as('ada').reply(room, 'kept', { id: 'gone', body: 'Again' })).rejects.toMatchObject({ status: 410 })
})

test("imported threads take the place of those in a client's old copy", async () => {
  const [from, to] = [peopleAt(site), peopleAt(site)]
  for (const { backend, room } of [from, to]) await backend.createRoom(room)
  await from.as('ada').create(from.room, { id: 't', body: 'Old' })
  await from.backend.compactRoom(from.room)
  await from.as('ada').create(from.room, { id: 'u', body: 'Old' })
  const { doc } = await from.watch()
  await to.backend.threads.import(to.room, await from.backend.threads.export(from.room))
  for (const id of 'tu') await to.as('bo').reply(to.room, id, { body: 'New' })
  Y.applyUpdate(doc, Y.encodeStateAsUpdate((await to.watch()).doc))
  expect(shown({ doc })).toEqual(await to.as('bo').list(to.room))
})

test('comments pass by validate and the limits on subdocuments, and have a size of their own', async () => {
  const limits = { subdocs: 1, subdocBytes: 100, documentBytes: 20_000 }
  const validate = ({ changes }) => (changes.every(({ path }) => path[0] === 'text') ? undefined : 'text only')
  const { url } = await testSite({ limits, hooks: { validate } })
  const { room, as, backend } = peopleAt({ secret: SECRET, urls: [url] })
  await backend.createRoom(room)
  const { id } = await as('ada').create(room, { body: 'x'.repeat(4000) })
  await backend.subdocs.applyUpdate(room, 'page', updateWith('fits'))
  await as('ada').reply(room, id, { body: 'Short' })
  await expect(as('ada').reply(room, id, { body: 'x'.repeat(1000) })).rejects.toThrow('limit of 5000 bytes')
})

test('export and import carry comments, and bring back nothing that was deleted or edited since', async () => {
  const [from, to, folder] = [await guardedServerHere(), await guardedServerHere(), tempDir()]
  const { threads } = from.backend
  await from.backend.createRoom('room')
  for (const id of ['edited', 'deleted', 'resolved'])
    await threads.create('room', { id, body: `OLD ${id}`, author: { user: 'ada' } })
  await from.backend.updateRoom('room', { locked: true })
  const move = async (command, { env }) => expect(await runHere([command, folder], env)).toMatchObject({ code: 0 })
  await move('export', from)
  await move('import', to)
  expect(await to.backend.threads.list('room')).toEqual(await threads.list('room'))

  await threads.editComment('room', 'edited', 'edited', { body: 'New' })
  await threads.delete('room', 'deleted')
  await threads.resolve('room', 'resolved')
  const now = await threads.list('room')
  await move('import', from)
  await move('export', from)
  await move('import', to)
  for (const { backend } of [from, to]) expect(await backend.threads.list('room')).toEqual(now)

  await from.backend.deleteRoom('room')
  await from.server.stop()
  const files = readdirSync(from.server.dataDir).map((name) => readFileSync(join(from.server.dataDir, name)))
  expect(files.some((bytes) => bytes.includes('OLD resolved'))).toBe(false)
})

test('P1: after a kill, each comment that is stored has its event, and no other has', async () => {
  const backend = new Symphony({ url: server.url, secret: SECRET, retries: 0 })
  const rooms = ids(12).map((id) => `killed/${id}`)
  await Promise.all(rooms.map((room) => backend.createRoom(room)))
  const answered = []
  const comment = async (room) => {
    for (;;)
      if (answered.push((await backend.threads.create(room, { body: 'One more' })).id) === 60) await server.kill()
  }
  await Promise.allSettled(rooms.map(comment))
  await server.restart()
  const again = new Symphony({ url: server.url, secret: SECRET })
  const stored = (await Promise.all(rooms.map((room) => again.threads.list(room)))).flat().map(({ id }) => id)
  expect(stored).toEqual(expect.arrayContaining(answered))
  const told = () =>
    new Set(site.receiver.events.flatMap(({ room, thread }) => (rooms.includes(room) ? thread.id : [])))
  await expect.poll(told).toEqual(new Set(stored))
  await server.stop()
  expect(told()).toEqual(new Set(stored))
})
