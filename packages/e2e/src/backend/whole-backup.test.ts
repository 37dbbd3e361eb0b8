import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { request as forward } from 'node:http'
import { join } from 'node:path'
import { symphony, tempDir } from '@symphony/testkit'
import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { join as enter, stockCloseCode } from '../testing/harness.ts'
import { listen } from '../testing/http.ts'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere, restartGuardedHere } from '../testing/server-here.ts'
import { sign } from '../testing/tokens.ts'
import { all, guardedServer, run, write } from './testing/backend.ts'
import { everything } from './testing/everything.ts'

const filesOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
const fileOf = (folder, room, end) => filesOf(folder).find((file) => file.includes(`/${room}-`) && file.endsWith(end))
const OK = { code: 0, output: expect.any(String) }

/** A server whose rooms each have a text and a version, and an export of it. */
const exported = async (...rooms: string[]) => exportedFrom(await guardedServerHere(), rooms)

async function exportedFrom(source, rooms: string[]) {
  const versions = {}
  for (const room of rooms) {
    await write(source.backend, room, `OLD ${room}`)
    versions[room] = (await source.backend.createVersion(room, { name: 'Draft' })).id
  }
  const folder = tempDir()
  expect(await runHere(['export', folder], source.env)).toEqual(OK)
  return { ...source, folder, versions }
}

/** Stands before a server. `intercept` may answer a request in its place, and then gives true. */
function proxyTo({ port }, intercept) {
  return listen((request, response) => {
    if (intercept(request, response)) return
    const { method, url: path, headers } = request
    const sent = forward({ host: '127.0.0.1', port, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
    request.pipe(sent.on('error', () => response.destroy()))
  })
}

test('P1, P6: an import into the server that it came from undoes nothing that happened since', async () => {
  const { backend, env, folder, versions } = await exported('edited', 'deleted', 'again', 'compacted', 'pruned')
  await backend.edit('edited', (doc) => doc.getText('text').delete(0, 4))
  for (const room of ['deleted', 'again']) await backend.deleteRoom(room)
  await backend.createRoom('again', (doc) => doc.getText('text').insert(0, 'new'))
  await backend.compactRoom('compacted')
  await backend.deleteVersion('pruned', versions.pruned)
  const before = await everything(backend)

  const { code, output } = await runHere(['import', folder], env)
  expect(output).toContain('skipped deleted.yjs: its room was deleted; to bring it back')
  expect(output).toContain('skipped again.yjs: its room was deleted and created again')
  expect(output).toContain('skipped compacted.yjs: its room was compacted')
  expect([code, await everything(backend)]).toEqual([1, before])
})

test('a room that is created again empty is filled only by name, and any room takes a file alone', async () => {
  const { backend, env, folder, versions } = await exported('empty', 'written', 'private')
  for (const room of ['empty', 'written', 'private']) {
    await backend.deleteRoom(room)
    await backend.createRoom(room)
  }
  await backend.edit('written', (doc) => doc.getMap('map').set('is', 'new'))
  const before = await everything(backend)
  const unnamed = await runHere(['import', folder], env)
  expect(unnamed).toEqual({ code: 1, output: expect.stringContaining('skipped private.yjs: its room was deleted and') })
  const misspelt = await run(['import', folder, '--room', 'empty', '--room', 'emtpy'], env)
  expect(misspelt).toEqual({ code: 1, output: 'symphony: the folder has no room "emtpy"\n' })
  expect(await everything(backend)).toEqual(before)

  const rounds = []
  for (let round = 0; round < 2; round++) {
    const { output } = await runHere(['import', folder, '--room', 'empty', '--room', 'written'], env)
    expect(output).toMatch(/skipped written.yjs: .* has new content.*^Imported 1 room .*; skipped 1$/ms)
    expect(await backend.getJson('empty')).toEqual({ text: 'OLD empty' })
    rounds.push(await everything(backend))
  }
  expect(rounds).toEqual(Array(2).fill({ ...before, empty: rounds[0].empty }))
  await write(backend, 'empty', ', more')
  await backend.restoreVersion('empty', versions.empty)
  expect(await backend.getJson('empty')).toEqual({ text: 'OLD empty' })

  const alone = tempDir()
  cpSync(join(folder, 'written.yjs'), join(alone, 'written.yjs'))
  expect(await runHere(['import', alone], env)).toEqual(OK)
  expect(await backend.getJson('written')).toEqual({ map: { is: 'new' }, text: 'OLD written' })
})

test('a room that is put back refuses the copy that emptied it, each time', async () => {
  const { server, backend, env, folder } = await exported('room')
  for (let round = 0; round < 2; round++) {
    await backend.edit('room', (doc) => doc.getText('text').delete(0, 8))
    const copy = await backend.getUpdate('room')
    await backend.deleteRoom('room')
    await backend.createRoom('room')
    expect(await runHere(['import', folder, '--room', 'room'], env)).toEqual(OK)
    expect(await stockCloseCode(server, `room?token=${sign({ rooms: { '*': 'write' } })}`, copy)).toBe(4410)
    expect(await backend.getJson('room')).toEqual({ text: 'OLD room' })
  }
})

test('a file alone gives what applies of it, though a part waits for a missing update', async () => {
  const { backend, env } = await guardedServerHere()
  const [doc, other, folder] = [new Y.Doc(), new Y.Doc(), tempDir()]
  doc.getText('text').insert(0, 'whole')
  other.getText('text').insert(0, 'lost')
  other.on('update', (update) => Y.applyUpdate(doc, update))
  other.getText('text').insert(4, 'late')
  writeFileSync(join(folder, 'room.yjs'), Y.encodeStateAsUpdate(doc))
  for (let round = 0; round < 2; round++) expect(await runHere(['import', folder], env)).toEqual(OK)
  expect(await backend.getJson('room')).toEqual({ text: 'whole' })
})

test('a backup that was copied in part says what it lacks', async () => {
  const { folder } = await exported('whole', 'gone', 'bare')
  const target = await guardedServerHere()
  rmSync(join(folder, 'gone.yjs'))
  rmSync(join(fileOf(folder, 'gone', 'room.json'), '..'), { recursive: true })
  rmSync(join(fileOf(folder, 'bare', 'room.json'), '..'), { recursive: true })
  expect((await runHere(['import', folder], target.env)).output).toContain('skipped bare.yjs: the export has no record')
  rmSync(join(folder, 'bare.yjs'))
  const lacking = expect.stringContaining('had 3 rooms, and this folder has records of 1')
  expect(await runHere(['import', folder], target.env)).toEqual({ code: 1, output: lacking })
  expect(Object.keys(await everything(target.backend))).toEqual(['whole'])
})

test('an export from a server that has lost its store takes nothing from the backup', async () => {
  const { backend, env, folder } = await exported('same', 'compacted', 'deleted', 'absent')
  await backend.compactRoom('compacted')
  await backend.deleteRoom('deleted')
  await backend.revoke({ user: 'eve' })
  const expired = [{ user: 'expired', room: null, at: '2020-01-01T00:00:00Z' }]
  writeFileSync(join(folder, 'symphony.dir', 'revocations.json'), JSON.stringify(expired))
  await runHere(['export', folder], env)
  const lost = await guardedServerHere()
  for (const room of ['same', 'compacted', 'deleted']) await write(lost.backend, room, 'new')
  const { code, output } = await runHere(['export', folder], lost.env)
  expect([code, output]).toEqual([1, expect.stringMatching(/another room of this name.*skipped 3.* 1 revocation$/ms)])

  const target = await guardedServerHere()
  expect(await runHere(['import', folder], target.env)).toEqual(OK)
  expect(await everything(target.backend)).toEqual(await everything(backend))
  expect(await target.backend.exportRevocations()).toEqual(await backend.exportRevocations())
})

test('a room whose server was killed before its first checkpoint is exported again', async () => {
  const { server, env, folder } = await exportedFrom(await guardedServer(), ['room'])
  await restartGuardedHere(server)
  expect(await runHere(['export', folder], env)).toEqual(OK)
})

test('P6: an export sweeps the half-written files of one that was killed', async () => {
  const { env, folder } = await exported('room', 'x'.repeat(256))
  const files = filesOf(folder)
  for (const file of files) writeFileSync(join(file, '..', '.symphony-0123456789abcdef.tmp'), 'OLD')
  expect(await runHere(['export', folder], env)).toEqual(OK)
  expect(filesOf(folder).sort()).toEqual(files.sort())
})

test('a target that nobody edits follows its source, however late an import comes', async () => {
  const { backend, env, folder } = await exported('compacted')
  const target = await guardedServerHere()
  await backend.createRoom('blank')
  async function sync(between = async () => {}) {
    expect(await runHere(['export', folder], env)).toEqual(OK)
    await between()
    expect(await runHere(['import', folder], target.env)).toEqual(OK)
  }
  await sync()
  await write(backend, 'compacted', ', more')
  await sync(() => backend.compactRoom('compacted'))
  await target.server.stop()
  await target.server.restart()
  await backend.deleteRoom('blank')
  await sync()
  expect(await everything(target.backend)).toEqual(await everything(backend))
})

test('P6: exporting again erases what was deleted, and importing that repeats it unless the room has moved on', async () => {
  const followed = ['Deleted', 'again', 'compacted', 'pruned']
  const { backend, env, folder, versions } = await exported(...followed, 'x-deleted', 'x-compacted', 'x-twice')
  const target = await guardedServerHere()
  expect(await runHere(['import', folder], target.env)).toEqual(OK)

  for (const room of ['Deleted', 'again', 'x-deleted']) await backend.deleteRoom(room)
  await backend.createRoom('again', (doc) => doc.getText('text').insert(0, 'new'))
  for (const room of ['compacted', 'x-compacted', 'x-twice']) await backend.compactRoom(room)
  await backend.edit('pruned', (doc) => doc.getText('text').delete(0, 4))
  await backend.deleteVersion('pruned', versions.pruned)
  for (const room of ['x-deleted', 'x-compacted', 'x-twice']) await write(target.backend, room, ', only here')
  await target.backend.compactRoom('x-twice')
  const movedOn = await everything(target.backend, 'x-')

  expect(await runHere(['export', folder, '--escape-capitals'], env)).toEqual(OK)
  expect(Buffer.concat(filesOf(folder).map((file) => readFileSync(file))).toString()).not.toMatch(
    /OLD (Deleted|again|pruned|x-deleted)/,
  )
  const fresh = await guardedServerHere()
  expect(await runHere(['import', folder], fresh.env)).toEqual(OK)
  const expected = await everything(backend)
  expect(await everything(fresh.backend)).toEqual(expected)

  expect(await runHere(['import', folder], target.env)).toEqual({
    code: 1,
    output: expect.stringContaining('; skipped 3'),
  })
  expect(await everything(target.backend)).toEqual({ ...expected, ...movedOn })
})

test('people who wait in a room that is not there yet get it, or are told that it is of another generation', async () => {
  const { backend, env, folder } = await exported('plain', 'compacted', 'deleted')
  await backend.compactRoom('compacted')
  await backend.deleteRoom('deleted')
  await runHere(['export', folder], env)
  const target = await guardedServerHere()
  const token = sign({ rooms: { '*': 'write' } })
  const [plain, ...others] = await Promise.all(
    ['plain', 'compacted', 'deleted'].map((room) => enter(target.server, room, { token })),
  )
  expect(await runHere(['import', folder], target.env)).toEqual(OK)
  await expect.poll(() => plain.text.toString()).toBe('OLD plain')
  for (const other of others) expect((await other.closed).code).toBe(4410)
  expect(await everything(target.backend)).toEqual(await everything(backend))
})

test('an import that is killed at any of its writes is completed by the next', async () => {
  const { backend, env, folder } = await exported('kept', 'deleted')
  await backend.compactRoom('kept')
  await backend.createVersion('kept', { name: 'Later' })
  await backend.deleteRoom('deleted')
  await backend.revoke({ user: 'eve' })
  await runHere(['export', folder], env)
  const expected = [await everything(backend), await backend.exportRevocations()]

  // The revocations, a room, its two versions and a tombstone.
  for (let allowed = 1; allowed < 5; allowed++) {
    const target = await guardedServer()
    let writes = 0
    const url = await proxyTo(
      target.server,
      ({ method }) => method === 'PUT' && ++writes > allowed && command.kill('SIGKILL'),
    )
    const command = symphony(['import', folder, '--concurrency', '1'], { ...target.env, SYMPHONY_URL: url })
    expect((await command.exited).code).toBeNull()
    await restartGuardedHere(target.server)
    expect(await runHere(['import', folder], target.env)).toEqual(OK)
    expect([await everything(target.backend), await target.backend.exportRevocations()]).toEqual(expected)
  }
})

test('an export that was killed between two files leaves each room as it was before or after', async () => {
  const { backend, env, folder } = await exported('before', 'after', 'deleted')
  const first = await everything(backend)
  for (const room of ['before', 'after']) await backend.compactRoom(room)
  await backend.deleteRoom('deleted')
  const later = tempDir()
  await runHere(['export', later], env)
  for (const room of ['before', 'after', 'deleted']) {
    cpSync(fileOf(later, room, 'room.json'), fileOf(folder, room, 'room.json').replace('room.json', 'next.json'))
  }
  // Versions are written first, and a compaction has kept one.
  for (const file of filesOf(later)) if (file.endsWith('.version')) cpSync(file, folder + file.slice(later.length))
  cpSync(join(later, 'after.yjs'), join(folder, 'after.yjs'))

  const target = await guardedServerHere()
  expect(await runHere(['import', folder], target.env)).toEqual(OK)
  expect(await everything(target.backend)).toEqual({ ...(await everything(backend)), before: first.before })
  await runHere(['export', folder], env)
  const names = (root) =>
    filesOf(root)
      .map((file) => file.slice(root.length))
      .sort()
  expect(names(folder)).toEqual(names(later))
})

test('a file that is damaged or missing is named, the rest is imported, and the next export mends it', async () => {
  const { backend, env, folder, versions } = await exported('changed', 'missing', 'version', 'record', 'resaved')
  const changed = join(folder, 'changed.yjs')
  writeFileSync(changed, readFileSync(changed, 'latin1').replace('OLD', 'ODD'), 'latin1')
  rmSync(join(folder, 'missing.yjs'))
  writeFileSync(fileOf(folder, 'version', '.version'), '')
  writeFileSync(fileOf(folder, 'record', 'room.json'), '{')
  const resaved = fileOf(folder, 'resaved', 'room.json')
  writeFileSync(
    resaved,
    `\ufeff${JSON.stringify(JSON.parse(readFileSync(resaved, 'utf8')), null, 2).replaceAll('\n', '\r\n')}`,
  )

  const target = await guardedServerHere()
  const { code, output } = await runHere(['import', folder], target.env)
  expect(output).toContain('skipped changed.yjs: the file has changed since the export')
  expect(output).toMatch(/skipped symphony.dir.missing-\w+.dir: the .yjs file of missing is not there/)
  expect(output).toContain(`skipped version.yjs: all of it is imported but the versions ${versions.version} (its file`)
  expect(output).toMatch(/skipped record.yjs: .*room.json cannot be read/)
  expect([code, (await all(target.backend.storedRooms())).map(({ id }) => id)]).toEqual([1, ['resaved', 'version']])

  expect(await runHere(['export', folder], env)).toEqual(OK)
  expect(await runHere(['import', folder], target.env)).toEqual(OK)
  expect(await everything(target.backend)).toEqual(await everything(backend))
})

test('an export of a newer format is refused and left as it is, and one that did not finish says so', async () => {
  const { env, folder } = await exported('room')
  const manifest = join(folder, 'symphony.dir', 'export.json')
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), finishedAt: null }))
  expect(await runHere(['import', folder], env)).toEqual({ code: 0, output: expect.stringContaining('did not finish') })

  writeFileSync(manifest, '{"format":99}')
  const refused = { code: 1, output: expect.stringMatching(/^symphony: .* has format 99, .*: upgrade Symphony\n$/) }
  for (const command of ['import', 'export']) expect(await run([command, folder], env)).toEqual(refused)
  expect(readFileSync(manifest, 'utf8')).toBe('{"format":99}')
  renameSync(manifest, `${manifest}.bak`)
  expect(await run(['import', folder], env)).toEqual({ code: 1, output: expect.stringContaining('has no export.json') })
})

test('a server without the routes for backups gives its documents, and never over a whole backup', async () => {
  const { server, env, folder } = await exported('room')
  const url = await proxyTo(server, (request, response) => {
    const notFound = JSON.stringify({ code: 'not_found', detail: 'there is no such route' })
    return request.url.includes('/backup') && response.writeHead(404).end(notFound)
  })
  const [older, bare] = [{ ...env, SYMPHONY_URL: url }, tempDir()]
  expect(await runHere(['export', bare], older)).toEqual({ code: 0, output: expect.stringContaining('only documents') })
  expect([existsSync(join(bare, 'symphony.dir')), await runHere(['import', bare], older)]).toEqual([false, OK])
  for (const command of ['export', 'import']) {
    expect(await run([command, folder], older)).toEqual({ code: 1, output: expect.stringContaining('earlier release') })
  }
})
