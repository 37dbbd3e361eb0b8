import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Symphony } from '@symphony/node'
import { serve, tempDir } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import { all, write } from '../backend/testing/backend.ts'
import { joinStock } from '../testing/harness.ts'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere, serverHere } from '../testing/server-here.ts'
import { enter, lockBehaviour } from './lock.ts'

let server = null
let backend = null

beforeAll(async () => {
  server = await serve()
  backend = new Symphony({ url: server.url })
})
afterAll(() => server.kill())

lockBehaviour((name) => ({ backend, name, at: () => server }))

test("the others see a writer's access follow the lock, and a reader stays a reader", async () => {
  const { server, backend } = await guardedServerHere()
  const as = (user, access) =>
    enter(server, 'room', 'websocket', () => backend.token({ user, rooms: { room: access } }))
  await backend.createRoom('room')
  const [, reader] = [await as('ada', 'write'), await as('bob', 'read')]
  const seen = () => reader.room.getOthers().map(({ access }) => access)
  await expect.poll(seen).toEqual(['write'])
  await backend.updateRoom('room', { locked: true })
  await expect.poll(seen).toEqual(['read'])
  await backend.updateRoom('room', { locked: false })
  await expect.poll(seen).toEqual(['write'])
  expect(reader.access()).toBe('read')
})

/** A document whose text had "world" when its snapshot was taken. */
function withPast(entries = 0) {
  const doc = new Y.Doc({ gc: false })
  doc.transact(() => {
    for (let at = 0; at < entries; at++) doc.getMap('ballast').set(String(at), at)
  })
  doc.getText('text').insert(0, 'hello world')
  const [before, snapshot] = [Y.encodeStateAsUpdate(doc), Y.snapshot(doc)]
  const stateVector = Y.encodeStateVector(doc)
  doc.getText('text').delete(5, 6)
  function past(update) {
    const later = new Y.Doc({ gc: false })
    Y.applyUpdate(later, update)
    return Y.createDocFromSnapshot(later, snapshot).getText('text').toString()
  }
  return { before, deletion: Y.encodeStateAsUpdate(doc, stateVector), whole: Y.encodeStateAsUpdate(doc), past }
}

test('with keepDeleted a later client reads a snapshot, in a worker and in a subdocument too, and after a kill', async () => {
  const [small, large] = [withPast(), withPast(20_000)]
  for (const [room, { before, deletion }] of Object.entries({ small, large, collected: small })) {
    await backend.applyUpdate(room, before)
    await backend.subdocs.applyUpdate(room, 'page', small.before)
    await backend.updateRoom(room, { keepDeleted: room !== 'collected', metadata: { room } })
    const { id } = await backend.createVersion(room, { name: 'Before' })
    await backend.applyUpdate(room, deletion)
    await backend.subdocs.applyUpdate(room, 'page', small.deletion)
    await backend.restoreVersion(room, id)
  }
  const pasts = async () => [
    small.past(await backend.getUpdate('small')),
    large.past(await backend.getUpdate('large')),
    small.past(await backend.subdocs.getUpdate('small', 'page')),
    small.past(await backend.getUpdate('collected')),
  ]
  expect(await pasts()).toEqual(['hello world', 'hello world', 'hello world', 'hello'])
  await server.restart()
  await write(backend, 'large', '!')
  expect(await pasts()).toEqual(['hello world', 'hello world', 'hello world', 'hello'])
  expect((await joinStock(server, 'small')).doc.getText('text').toString()).toBe('hello world')
  expect(await backend.compactRoom('small')).toMatchObject({ keepDeleted: true, metadata: { room: 'small' } })
})

test('an import keeps the deleted content of a file that has some', async () => {
  const [folder, { before, whole, past }] = [tempDir(), withPast()]
  const collected = new Y.Doc()
  Y.applyUpdate(collected, whole)
  const files = { history: whole, plain: before, gone: Y.encodeStateAsUpdate(collected), shut: whole }
  for (const [name, update] of Object.entries(files)) writeFileSync(join(folder, `${name}.yjs`), update)
  await backend.createRoom('shut')
  await backend.updateRoom('shut', { locked: true })
  const { code, output } = await runHere(['import', folder, '--url', server.url])
  expect([code, output]).toEqual([1, expect.stringContaining('skipped shut.yjs: its room is locked')])
  const rooms = await Promise.all(Object.keys(files).map((name) => backend.getRoom(name)))
  expect(rooms.map(({ keepDeleted }) => keepDeleted)).toEqual([true, false, false, false])
  expect(past(await backend.getUpdate('history'))).toBe('hello world')
})

test('settings are exported, and a move can end with a lock and a last import', async () => {
  const [folder, target, { whole, past }] = [tempDir(), await serverHere(), withPast()]
  const moved = new Symphony({ url: target.url })
  async function move() {
    expect(await runHere(['export', folder, '--url', server.url])).toMatchObject({ code: 0 })
    expect(await runHere(['import', folder, '--url', target.url, '--room', 'moving'])).toMatchObject({ code: 0 })
  }
  await backend.createRoom('moving')
  await backend.updateRoom('moving', { keepDeleted: true, metadata: { owner: 'ada', stage: 1 } })
  await backend.applyUpdate('moving', whole)
  await move()
  await write(backend, 'moving', '!')
  await backend.subdocs.applyUpdate('moving', 'page', whole)
  const { metadata, updatedAt } = await backend.updateRoom('moving', { locked: true, metadata: { stage: null } })
  await move()
  expect(await runHere(['import', folder, '--url', target.url, '--room', 'moving'])).toMatchObject({ code: 0 })

  expect(await moved.getRoom('moving')).toMatchObject({ locked: true, keepDeleted: true, updatedAt })
  expect(await moved.getJson('moving')).toEqual({ text: 'hello!' })
  const updates = [await moved.getUpdate('moving'), await moved.subdocs.getUpdate('moving', 'page')]
  expect(updates.map(past)).toEqual(['hello world', 'hello world'])
  const listed = async () => (await all(moved.rooms({ metadata: { owner: 'ada' } }))).map((room) => room.metadata)
  await expect.poll(listed).toEqual([metadata])
  await expect(write(moved, 'moving', '?')).rejects.toMatchObject({ code: 'room_locked', status: 423 })
  await expect(moved.listRooms({ metadata: { owner: undefined } })).rejects.toThrow('metadata.owner must be')
})
