import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { Symphony } from '@symphony/node'
import { INSTALL_TIMEOUT_MS, tempDir } from '@symphony/testkit'
import * as prng from 'lib0/prng'
import { expect, onTestFinished, test } from 'vitest'
import * as Y from 'yjs'
import { contentOf, docOf, randomHistory } from '../../../server/src/testing/random-edits.ts'
import { listen } from '../testing/http.ts'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere } from '../testing/server-here.ts'
import { testCluster } from '../testing/services.ts'
import { typed } from '../testing/updates.ts'
import { all, run, write } from './testing/backend.ts'

const ODD_NAMES = [
  ...[
    'a/b',
    'a%2Fb',
    '100%',
    '日本',
    '__proto__',
    'Plan',
    'plan',
    '.hidden',
    '...',
    'nul',
    'a\\b',
    '/',
    ' ',
    '-rf',
    'x.yjs',
  ],
  ...['日'.repeat(85), `${'日'.repeat(84)}本`, '%'.repeat(256), 'x'.repeat(256), 'X'.repeat(256), 'x'.repeat(251)],
]

async function contents(backend: Symphony) {
  const rooms = new Map()
  for await (const { id } of backend.storedRooms()) {
    const doc = docOf([await backend.getUpdate(id)])
    rooms.set(id, { content: contentOf(doc), clocks: Y.encodeStateVector(doc) })
  }
  return rooms
}

function updateOf(text: string) {
  const doc = new Y.Doc()
  doc.getText('text').insert(0, text)
  return Y.encodeStateAsUpdate(doc)
}

test('random documents with odd names go from the embedded store to a cluster, and back', {
  timeout: INSTALL_TIMEOUT_MS,
}, async () => {
  const [source, last, cluster] = await Promise.all([
    guardedServerHere(),
    guardedServerHere(),
    testCluster({ env: { SYMPHONY_AUTH: 'on' } }),
  ])
  onTestFinished(() => cluster.stop())
  const expected = new Map()
  for (const [seed, room] of ODD_NAMES.entries()) {
    const generator = prng.create(seed + 1)
    const { updates } = randomHistory(() => prng.real53(generator))
    await source.backend.applyUpdate(room, Y.mergeUpdates(updates))
    const doc = docOf(updates)
    expected.set(room, { content: contentOf(doc), clocks: Y.encodeStateVector(doc) })
  }
  await source.backend.createRoom('empty')
  expected.set('empty', { content: contentOf(new Y.Doc()), clocks: Uint8Array.of(0) })
  await write(source.backend, 'deleted', 'gone')
  await source.backend.deleteRoom('deleted')
  const whole = { code: 0, output: expect.stringMatching(`ported ${expected.size} rooms \\(.+\\) in [\\d.]+ s\n`) }

  const folder = join(tempDir(), 'new', 'backup')
  expect(await run(['export', folder], source.env)).toEqual(whole)
  expect(readdirSync(folder)).toEqual(expect.arrayContaining(['a%2Fb.yjs', 'a%252Fb.yjs', '%2Ehidden.yjs']))
  const [one, other] = cluster.servers
  const { secret } = cluster
  expect(await run(['import', folder, '--url', one.url], { SYMPHONY_SECRET: secret })).toEqual(whole)
  expect(await contents(new Symphony({ url: other.url, secret }))).toEqual(expected)

  const portable = tempDir()
  expect(
    await runHere(['export', portable, '--url', other.httpUrl, '--escape-capitals'], { SYMPHONY_SECRET: secret }),
  ).toEqual(whole)
  expect(readdirSync(portable)).toEqual(expect.arrayContaining(['%50lan.yjs', 'plan.yjs']))
  expect(await runHere(['import', portable], last.env)).toEqual(whole)
  expect(await contents(last.backend)).toEqual(expected)
})

test('P6: import names and skips each bad file, and merges the rest once', async () => {
  const { backend, env } = await guardedServerHere({ SYMPHONY_MAX_DOCUMENT_BYTES: '10KiB' })
  await backend.edit('good', (doc) => doc.getMap('map').set('was', 'here'))
  await write(backend, 'deleted', 'x')
  await backend.deleteRoom('deleted')
  const update = updateOf('imported')
  const folder = tempDir()
  const bad = {
    'v2.yjs': [Y.convertUpdateFormatV1ToV2(update), 'it is a v2 Yjs update'],
    'empty.yjs': ['', 'the file is empty'],
    'deleted.yjs': [update, 'its room was deleted'],
    'cut.yjs': [update.subarray(0, -3), 'it is not a sound v1 Yjs update'],
    'base64.yjs': [Buffer.from(update).toString('base64'), 'it is text'],
    'gzip.yjs': [gzipSync(update), 'it is compressed'],
    'large.yjs': [updateOf('x'.repeat(4 << 20)), 'the body is past the limit'],
    'later.yjs': [typed('first', 'second')[1], 'it holds only a later update'],
    'a%2A.yjs': [update, 'a room name cannot'],
  }
  for (const [name, [bytes]] of Object.entries(bad)) writeFileSync(join(folder, name), bytes)
  for (const name of ['good.yjs', '50% 日本.yjs', 'notes.txt', '.DS_Store']) writeFileSync(join(folder, name), update)
  const appleDouble = Buffer.concat([Buffer.from('0005160700020000', 'hex'), Buffer.from('Mac OS X')], 4096)
  for (const name of ['._good.yjs', '._gone.yjs']) writeFileSync(join(folder, name), appleDouble)
  for (const name of ['nested', '__MACOSX']) mkdirSync(join(folder, name))
  symlinkSync(join(folder, 'missing'), join(folder, 'link.yjs'))

  for (let round = 0; round < 2; round++) {
    const { code, output } = await runHere(['import', folder], env)
    for (const [name, [, reason]] of Object.entries(bad)) expect(output).toContain(`skipped ${name}: ${reason}`)
    for (const line of ['skipped nested: ', 'skipped link.yjs: ENOENT', 'ignored notes.txt', 'ignored ._gone.yjs'])
      expect(output).toContain(line)
    expect(output).not.toMatch(/_good|MACOSX/)
    expect(output).toMatch(/^Imported 2 rooms .*; skipped 11$/m)
    expect(code).toBe(1)
    expect(await backend.getJson('good')).toEqual({ map: { was: 'here' }, text: 'imported' })
    expect((await all(backend.storedRooms())).map(({ id }) => id).sort()).toEqual(['50% 日本', 'good'])
  }
})

test('export names a room that it cannot write, replaces old files, and leaves no scraps', async () => {
  const { backend, env } = await guardedServerHere()
  for (const room of ['a', 'b', 'c']) await write(backend, room, room)
  const folder = tempDir()
  writeFileSync(join(folder, 'a.yjs'), 'old')
  mkdirSync(join(folder, 'b.yjs'))
  const { code, output } = await runHere(['export', folder], env)
  expect(output).toMatch(/^skipped b: EISDIR/m)
  expect(output).toMatch(/^Exported 2 rooms .*; skipped 1$/m)
  expect(code).toBe(1)
  expect(readdirSync(folder).sort()).toEqual(['a.yjs', 'b.yjs', 'c.yjs', 'symphony.dir'])
  expect(new Uint8Array(readFileSync(join(folder, 'a.yjs')))).toEqual(await backend.getUpdate('a'))
})

test('P7: export keeps to its concurrency, and gives up on a server that has gone', async () => {
  const rooms = Array.from({ length: 100 }, (_, index) => ({ id: `room${index}` }))
  const waiting = []
  let most = 0
  const url = await listen((request, response) => {
    if (request.url?.includes('source=store')) return void response.end(JSON.stringify({ rooms, nextCursor: null }))
    if (request.url?.includes('revocations')) return void response.end(JSON.stringify({ revocations: [] }))
    most = Math.max(most, waiting.push(response))
  })
  const timer = setInterval(() => {
    for (const response of waiting.splice(0)) response.writeHead(404).end('no such site')
  }, 50)
  onTestFinished(() => clearInterval(timer))
  const { code, output } = await run(['export', tempDir(), '--url', url, '--concurrency', '2'])
  expect(output).toMatch(/^Exported 0 rooms .*; skipped 1[67]; stopped early$/m)
  expect(code).toBe(1)
  expect(most).toBeLessThanOrEqual(2)
})

test('a wrong secret or folder is one line', async () => {
  const { env } = await guardedServerHere()
  const folder = tempDir()
  writeFileSync(join(folder, 'a.yjs'), updateOf('a'))
  for (const [args, settings, reason] of [
    [['export', folder], { SYMPHONY_SECRET: 'x'.repeat(32) }, 'SYMPHONY_SECRET must be'],
    [['import', folder], { SYMPHONY_SECRET: '' }, 'SYMPHONY_SECRET must be'],
    [['import', join(folder, 'missing')], {}, 'no such file or directory'],
    [['import', tempDir()], {}, 'holds no .yjs files'],
    [['export', join(folder, 'a.yjs')], {}, 'already exists'],
  ]) {
    expect(await run(args, { ...env, ...settings })).toEqual({
      code: 1,
      output: expect.stringMatching(`^symphony: .*${reason}.*\n$`),
    })
  }
})
