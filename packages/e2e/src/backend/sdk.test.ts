import { buffer } from 'node:stream/consumers'
import { Symphony, SymphonyError, verifyWebhook } from '@symphony/node'
import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { docOf } from '../../../server/src/testing/random-edits.ts'
import { join, knock } from '../testing/harness.ts'
import { listen } from '../testing/http.ts'
import { guardedServerHere, restartGuardedHere, serverHere } from '../testing/server-here.ts'
import { SECRET } from '../testing/tokens.ts'
import { all, guardedServer, write } from './testing/backend.ts'

const refusal = (code: string, status?: number) => ({ name: 'SymphonyError', code, status })

test('P1: edit creates a room, reaches its users, and is saved when it resolves', async () => {
  const { server, backend } = await guardedServer()
  const room = 'acme/100% 日本?#'
  await write(backend, room, 'one')
  const user = await join(server, room, { token: await backend.token({ user: 'u', rooms: { 'acme/*': 'read' } }) })
  const before = await backend.edit(room, async (doc) => {
    const text = doc.getText('text').toString()
    await Promise.resolve()
    for (let index = 0; index < 250; index++) doc.getText('text').insert(3, '!')
    return text
  })
  expect(before).toBe('one')
  const text = `one${'!'.repeat(250)}`
  await expect.poll(() => user.text.toString()).toBe(text)
  const regret = backend.edit(room, (doc) => {
    doc.getText('text').delete(0, 3)
    throw new Error('no')
  })
  await expect(regret).rejects.toThrow('no')
  await restartGuardedHere(server)
  expect(await backend.getJson(room)).toEqual({ text })
})

test('edit sends only its change: neither the content nor earlier deletions', async () => {
  const { backend, server } = await guardedServerHere({ SYMPHONY_MAX_MESSAGE_BYTES: '200' })
  for (let round = 0; round < 30; round++) {
    await write(backend, 'room', 'abcdefgh')
    await backend.edit('room', (doc) => {
      for (const back of [2, 3, 4]) doc.getText('text').delete(doc.getText('text').length - back, 1)
    })
  }
  const state = await backend.getUpdate('room')
  expect(Y.diffUpdate(state, Y.encodeStateVectorFromUpdate(state)).length).toBeGreaterThan(200)
  expect(await backend.getJson('room')).toEqual({ text: 'abdfh'.repeat(30) })
  const huge = new Symphony({ url: server.httpUrl, secret: SECRET }).applyUpdate('room', new Uint8Array(8 << 20))
  await expect(huge).rejects.toMatchObject(refusal('over_limit', 413))
})

test('P6: a room is created, read, deleted and created anew', async () => {
  const { backend } = await guardedServerHere()
  await expect(backend.getRoom('room')).rejects.toMatchObject(refusal('room_not_found', 404))
  const created = await backend.createRoom('room', (doc) => doc.getArray('a:b').push([1]))
  expect(created).toMatchObject({ id: 'room', generation: 0, connections: 0 })
  expect(await backend.getRoom('room')).toEqual(created)
  await expect(backend.createRoom('room')).rejects.toMatchObject(refusal('room_exists', 409))
  expect(await backend.getJson('room', { roots: { 'a:b': 'list' } })).toEqual({ 'a:b': [1] })
  await expect(backend.getJson('room', { roots: { a: 'tree' as 'map' } })).rejects.toMatchObject({ field: 'root' })
  await backend.createRoom('copy', await backend.getUpdate('room'))
  expect(
    docOf([await backend.getUpdate('copy')])
      .getArray('a:b')
      .toJSON(),
  ).toEqual([1])
  await expect(backend.applyUpdate('room', Uint8Array.of(9))).rejects.toMatchObject(refusal('malformed', 400))

  await backend.deleteRoom('room')
  await expect(write(backend, 'room', 'x')).rejects.toMatchObject(refusal('room_deleted', 410))
  const createNew = (room: string) => backend.createRoom(room, undefined, { ifNew: true })
  await expect(createNew('room')).rejects.toMatchObject(refusal('room_deleted', 410))
  expect((await createNew('other')).generation).toBe(0)
  await expect(createNew('other')).rejects.toMatchObject(refusal('room_exists', 409))
  expect((await backend.createRoom('room')).generation).toBeGreaterThan(0)
  expect(await backend.getJson('room')).toEqual({})
})

test('lists come by the page, or whole', async () => {
  const { backend } = await guardedServerHere()
  const ids = ['a&b/1', 'a&b/2', 'a&b/3', 'a&b/4', 'a&b/5']
  for (const id of [...ids, 'other']) await write(backend, id, 'x')
  const query = { prefix: 'a&b/', limit: 2 }
  expect(await all(backend.storedRooms(query))).toEqual(ids.map((id) => ({ id })))
  await expect.poll(async () => (await all(backend.rooms(query))).map(({ id }) => id)).toEqual(ids)
  const { rooms, nextCursor: cursor } = await backend.listRooms(query)
  expect(rooms.map(({ id }) => id)).toEqual(ids.slice(0, 2))
  expect((await all(backend.rooms({ ...query, cursor }))).map(({ id }) => id)).toEqual(ids.slice(2))
  await expect(backend.listStoredRooms({ limit: 0 })).rejects.toMatchObject({ code: 'malformed', field: 'limit' })
})

test('versions are kept, listed, read, restored and deleted', async () => {
  const { backend } = await guardedServerHere()
  await write(backend, 'room', 'draft')
  const { id } = await backend.createVersion('room', { name: 'first' })
  await write(backend, 'room', ' and more')
  expect(await backend.getVersionJson('room', id)).toEqual({ text: 'draft' })
  expect(
    docOf([await backend.getVersionUpdate('room', id)])
      .getText('text')
      .toString(),
  ).toBe('draft')
  const { kept } = await backend.restoreVersion('room', id)
  expect(await backend.getJson('room')).toEqual({ text: 'draft' })
  expect(await backend.getVersionJson('room', kept.id)).toEqual({ text: 'draft and more' })
  expect((await all(backend.versions('room', { limit: 1 }))).map((each) => each.id).sort()).toEqual(
    [id, kept.id].sort(),
  )
  await backend.deleteVersion('room', id)
  await expect(backend.restoreVersion('room', id)).rejects.toMatchObject(refusal('version_not_found', 404))
  // As paths, these would lead to other routes.
  for (const odd of ['..', '.', ''])
    await expect(backend.deleteVersion('room', odd)).rejects.toMatchObject({ field: 'id' })
  await expect(backend.getRoom('..')).rejects.toMatchObject({ field: 'room' })
  expect(await backend.listVersions('room')).toEqual({ versions: [kept], nextCursor: null })
})

test('P5: a token names its user, who is seen, sent events, and revoked', async () => {
  const { server, backend } = await guardedServerHere()
  const grant = { user: 'ada', rooms: { room: 'write' }, info: { name: 'Ada' } } as const
  const token = await backend.token(grant)
  const user = await join(server, 'room', { token })
  user.sendPresence({ presence: { x: 1 } })
  const seen = { clientId: user.doc.clientID, user: 'ada', info: grant.info, access: 'write', presence: { x: 1 } }
  await expect.poll(() => backend.getPresence('room')).toEqual([seen])
  await backend.broadcast('room', { ping: 'hello' })
  await expect.poll(() => user.received('event')).toMatchObject([{ event: { ping: 'hello' } }])
  await backend.revoke({ user: 'ada', room: 'room' })
  expect((await user.closed).code).toBe(4403)
  expect((await (await knock(server, 'room', { token })).closed).code).toBe(4403)
  await join(server, 'room', { token: await backend.token(grant) })
})

test('the first secret signs, and a server with auth off needs none', async () => {
  const { server } = await guardedServerHere()
  const other = 'x'.repeat(32)
  const list = (secret?: string | string[]) => new Symphony({ url: server.httpUrl, secret }).listStoredRooms()
  for (const secret of [[SECRET, other], ` ${SECRET} ,${other}`]) expect((await list(secret)).rooms).toEqual([])
  for (const secret of [[other, SECRET], undefined])
    await expect(list(secret)).rejects.toMatchObject(refusal('bad_token', 401))

  const open = new Symphony({ url: (await serverHere()).url })
  await write(open, 'room', 'free')
  expect(await open.getJson('room')).toEqual({ text: 'free' })
  await expect(open.token({ user: 'u' })).rejects.toThrow('needs a secret')
})

test("a server's webhooks verify, and altered ones do not", async () => {
  const secret = `whsec_${Buffer.alloc(32, 1).toString('base64')}`
  const received = []
  const url = await listen(async (request, response) => {
    received.push({ body: await buffer(request), headers: request.headers })
    response.writeHead(204).end()
  })
  const { backend } = await guardedServerHere({ SYMPHONY_WEBHOOK_URL: url, SYMPHONY_WEBHOOK_SECRET: secret })
  await write(backend, '日本', 'x')
  await backend.deleteRoom('日本')
  const events = () => received.map(({ body, headers }) => verifyWebhook(body, headers, secret))
  const stamps = { id: expect.stringMatching(/^msg_/), at: expect.stringMatching(/^\d{4}-/) }
  await expect.poll(events).toContainEqual({ type: 'room.deleted', room: '日本', ...stamps })
  const [{ body, headers }] = received
  expect(verifyWebhook(String(body), new Headers(headers), secret).room).toBe('日本')
  expect(() => verifyWebhook(`${body} `, headers, secret)).toThrow(expect.objectContaining({ code: 'bad_webhook' }))
  expect(() => verifyWebhook(body, {}, secret)).toThrow(SymphonyError)
  expect(() => verifyWebhook(body, headers, Buffer.alloc(32, 2).toString('base64'))).toThrow(SymphonyError)
  expect(() => verifyWebhook(JSON.parse(body), headers, secret)).toThrow('not parsed JSON')
})

test('P6: an edit does not land in a room that was deleted and created again while it was being made', async () => {
  const { backend } = await guardedServerHere()
  await write(backend, 'room', 'old')
  const late = backend.edit('room', async (doc) => {
    doc.getText('copy').insert(0, doc.getText('text').toString())
    await backend.deleteRoom('room')
    await backend.createRoom('room')
  })
  await expect(late).rejects.toMatchObject(refusal('room_deleted', 410))
  await write(backend, 'room', 'new')
  expect(await backend.getJson('room')).toEqual({ text: 'new' })
})
