import { join as joinPath } from 'node:path'
import { Symphony } from '@symphony/node'
import { tempDir } from '@symphony/testkit'
import Database from 'libsql'
import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { all, write } from './backend/testing/backend.ts'
import { appendText, join, joinStock, knock, readText, stockCloseCode, testServer } from './testing/harness.ts'
import { runHere } from './testing/run-here.ts'
import { restartHere, serverHere } from './testing/server-here.ts'
import { query, replaceSnapshot, storedJournal, storedSnapshot } from './testing/store.ts'

const DAMAGES = {
  'an altered snapshot': (dataDir: string) =>
    replaceSnapshot(dataDir, 'room', storedSnapshot(dataDir, 'room').subarray(0, -3)),
  'an emptied snapshot': (dataDir: string) => replaceSnapshot(dataDir, 'room', Buffer.alloc(0)),
  'a damaged journal': (dataDir: string) => {
    const database = new Database(joinPath(dataDir, 'symphony.db'))
    database.exec("INSERT INTO journal (room, payload) VALUES ('room', x'010203')")
    database.close()
  },
}
const CASES = Object.keys(DAMAGES) as (keyof typeof DAMAGES)[]

/** A room in its second life, with a version, a later edit and an export. `start` gives the server that finds it damaged. */
async function damagedRoom(damage: keyof typeof DAMAGES, start: typeof serverHere | typeof testServer) {
  const first = await serverHere()
  const backend = new Symphony({ url: first.url, retries: 0 })
  await backend.createRoom('room')
  await backend.deleteRoom('room')
  await backend.createRoom('room')
  await write(backend, 'room', 'KEPT')
  const version = await backend.createVersion('room', { name: 'Draft' })
  await appendText(first, 'room', ' and later')
  const backup = tempDir()
  expect((await runHere(['export', backup, '--url', first.url])).code).toBe(0)
  await first.stop()
  DAMAGES[damage](first.dataDir)
  const stored = storedSnapshot(first.dataDir, 'room')
  const server = await start({ dataDir: first.dataDir, port: first.port })
  await expect(backend.getJson('room')).rejects.toThrow('damaged')
  return { server, backend, version, backup, stored }
}

test.each(CASES)('a room with %s is restored from a version, and what was left of it is kept', async (damage) => {
  const { server, backend, version, stored } = await damagedRoom(damage, testServer)
  expect(await all(backend.versions('room'))).toEqual([version])
  await expect(backend.restoreVersion('room', 'missing')).rejects.toMatchObject({ code: 'version_not_found' })
  const { kept } = await backend.restoreVersion('room', version.id)
  expect(await (await knock(server, 'room', { generation: 1 })).closed).toMatchObject({
    code: 4410,
    reason: expect.stringMatching(/compacted|reset/),
  })
  await appendText(server, 'room', ' anew')
  await restartHere(server)
  expect([await readText(server, 'room'), await all(backend.versions('room'))]).toEqual(['KEPT anew', [kept, version]])

  const doc = new Y.Doc()
  Y.applyUpdate(doc, await backend.getVersionUpdate('room', kept.id))
  if (damage === 'a damaged journal') expect(doc.getText('text').toString()).toBe('KEPT and later')
  else expect(Buffer.from(doc.getArray<Uint8Array>('damaged').get(0))).toEqual(stored)
  expect((await runHere(['export', tempDir(), '--url', server.url])).code).toBe(0)
})

test.each(['before', 'after'])(
  'a room restored from a version from %s its compaction refuses every old copy',
  async (when) => {
    const server = await serverHere()
    const backend = new Symphony({ url: server.url, retries: 0 })
    await write(backend, 'room', 'Hello.')
    const [copies, versions] = [[await backend.getUpdate('room')], {}]
    versions.before = await backend.createVersion('room', { name: 'Before' })
    await backend.compactRoom('room')
    versions.after = await backend.createVersion('room', { name: 'After' })
    copies.push(await backend.getUpdate('room'))
    const backup = tempDir()
    await runHere(['export', backup, '--url', server.url])
    await server.stop()
    DAMAGES['a damaged journal'](server.dataDir)
    await server.restart()

    await backend.restoreVersion('room', versions[when].id)
    for (const copy of copies) expect(await stockCloseCode(server, 'room', copy)).toBe(4410)
    expect((await joinStock(server, 'room')).doc.getText('text').toString()).toBe('Hello.')
    await appendText(server, 'room', ' Again.')
    expect((await runHere(['import', backup, '--url', server.url])).output).toContain('or restored from damage')
    expect(await readText(server, 'room')).toBe('Hello. Again.')
  },
)

test.each(CASES)('P6: a room with %s is deleted whole, and comes back only by an import', async (damage) => {
  const { server, backend, version, backup } = await damagedRoom(damage, serverHere)
  await backend.deleteRoom('room')
  await expect(backend.getJson('room')).rejects.toMatchObject({ code: 'room_deleted' })
  expect([storedJournal(server.dataDir, 'room'), query(server.dataDir, 'SELECT id FROM versions')]).toEqual([[], []])
  expect(storedSnapshot(server.dataDir, 'room').includes('KEPT')).toBe(false)

  await backend.createRoom('room')
  for (const generation of [0, 1]) expect((await (await knock(server, 'room', { generation })).closed).code).toBe(4410)
  expect((await runHere(['import', backup, '--room', 'room', '--url', server.url])).code).toBe(0)
  expect((await join(server, 'room')).text.toString()).toBe('KEPT and later')
  expect(await all(backend.versions('room'))).toEqual([version])
})

test("P6: a stock client's copy does not come back to a room that was deleted after a bit of it flipped", async () => {
  const server = await serverHere()
  const backend = new Symphony({ url: server.url })
  await write(backend, 'room', 'ERASED')
  const copy = await backend.getUpdate('room')
  await server.stop()
  const stored = storedSnapshot(server.dataDir, 'room')
  stored[stored.indexOf('ERASED')] ^= 1
  replaceSnapshot(server.dataDir, 'room', stored)
  await server.restart()
  await backend.deleteRoom('room')
  await backend.createRoom('room')
  expect([await stockCloseCode(server, 'room', copy), await backend.getJson('room')]).toEqual([4410, {}])
})
