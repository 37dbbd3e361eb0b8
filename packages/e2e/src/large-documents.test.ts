// Where a test is about memory, the server has a small heap, which these documents would fill many times over.
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { SymphonyClient } from '@symphony/client'
import { Symphony } from '@symphony/node'
import { freePort, symphony, tempDir, until } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'
import { board } from '../../server/src/testing/boards.ts'
import { join, joinStock, knock, readText, testServer } from './testing/harness.ts'
import { metric } from './testing/http.ts'
import { restartHere, serverHere } from './testing/server-here.ts'
import { stockProvider } from './testing/stock-client.ts'
import { typed, updateWith } from './testing/updates.ts'

const withHeap = (mib: number) => ({ NODE_OPTIONS: `--max-old-space-size=${mib}`, SYMPHONY_MAX_MEMORY: '512MiB' })
/** A board of so many takes 36 MB when it is built, which earns it a worker of its own. */
const SHAPES = 10_500
const MB = 1_000_000

async function site(env = {}) {
  const internalPort = await freePort()
  const server = await testServer({ env: { SYMPHONY_INTERNAL_PORT: String(internalPort), ...env } })
  const read = (series: string) => metric({ metricsUrl: `http://127.0.0.1:${internalPort}/metrics` }, series)
  return { server, read, backend: new Symphony({ url: server.url, timeoutMs: 100_000, retries: 0 }) }
}

/** A client that applies nothing, so that the test builds no board. */
async function open(server: { url: string }, room: string, hello = {}) {
  const client = await knock(server, room, hello)
  let bytes = 0
  client.socket.removeAllListeners('message').on('message', (message: Buffer) => {
    bytes += message.length
  })
  client.send({ type: 'step1', stateVector: Uint8Array.of(0) })
  return { client, hasBytes: (least: number) => until(`${room} to arrive`, () => bytes >= least, 60_000) }
}

test('P4: many boards are edited, and after a crash opened and exported without being built', async () => {
  const { server, backend, read } = await site(withHeap(120))
  const state = board(SHAPES)
  const rooms = Array.from({ length: 8 }, (_, at) => `board-${at}`)
  for (const room of rooms) {
    await open(server, room)
    for (const update of [state, updateWith(room)]) await backend.applyUpdate(room, update)
  }
  expect(await read('symphony_document_drops_total')).toBeGreaterThan(2)
  await server.restart()
  await Promise.all(rooms.map(async (room) => (await open(server, room)).hasBytes(state.length)))
  expect((await backend.getJson('board-0')).text).toBe('board-0')

  // This merges each board with its journal, for which a drain on a busy machine has no time.
  for (const room of rooms) await backend.getUpdate(room)
  expect(await server.stop()).toEqual({ code: 0, signal: null })
  await server.restart()
  await Promise.all(rooms.map(async (room) => (await open(server, room)).hasBytes(state.length)))
  const folder = tempDir()
  expect((await symphony(['export', folder, '--url', server.url]).exited).code).toBe(0)
  const files = readdirSync(folder).filter((name) => name.endsWith('.yjs'))
  expect([files.length, await read('symphony_document_builds_total')]).toEqual([8, 0])
})

test('P4: one user makes and leaves rooms from a template', async () => {
  const { server, read } = await site(withHeap(80))
  const initial = board(8200)
  for (let room = 0; room < 6; room++) {
    const { client, hasBytes } = await open(server, `copy-${room}`, { initial })
    await hasBytes(initial.length)
    client.close()
    expect(await read('symphony_live_documents')).toBe(0)
    expect(await read('symphony_rooms')).toBeGreaterThan(0)
  }
})

test('P4: a small room goes on while a board is put, read as JSON and restored', async () => {
  const { server, backend, read } = await site()
  const neighbour = await join(server, 'small')
  async function beside(work: Promise<unknown>) {
    let [isDone, isSavedMeanwhile] = [false, false]
    const done = work.finally(() => {
      isDone = true
    })
    while (!isDone && !isSavedMeanwhile) {
      const before = await read('symphony_live_document_bytes')
      neighbour.text.insert(0, 'x')
      await neighbour.saved()
      // Only the board's job takes this much, and it was running before the edit and after.
      isSavedMeanwhile = Math.min(before, await read('symphony_live_document_bytes')) > 55 * MB && !isDone
    }
    await done
    expect(isSavedMeanwhile).toBe(true)
  }
  await beside(backend.createRoom('board', board(SHAPES)))
  const { id } = await backend.createVersion('board', { name: 'Before' })
  await beside(backend.getVersionJson('board', id))
  await beside(backend.applyUpdate('board', updateWith('later')))
  await beside(backend.restoreVersion('board', id))
  expect(Object.keys(await backend.getJson('board'))).toEqual(['shapes'])
})

test('valid updates are taken however little of the time the machine gives the server', async () => {
  const { server, backend, read } = await site()
  const updates = [board(1600), updateWith('x'.repeat(8 * MB))]
  const applied = Promise.all(updates.map((update, at) => backend.applyUpdate(`room-${at}`, update)))
  await until('a worker', async () => (await read('symphony_workers')) > 0)
  process.kill(server.pid, 'SIGSTOP')
  await sleep(8000)
  process.kill(server.pid, 'SIGCONT')
  await applied
  expect(await read('symphony_worker_deaths_total')).toBe(0)
})

test('a full room takes a smaller replacement, offline work that frees more than it adds, and a restore', async () => {
  const { server, backend } = await site()
  await backend.createRoom('full', updateWith('a'.repeat(16.7 * MB)))
  const client = await join(server, 'full')
  const replace = (doc: Y.Doc, length: number, text: string) =>
    doc.transact(() => {
      doc.getText('text').delete(0, length)
      doc.getText('text').insert(0, text)
    })
  replace(client.doc, MB, 'b'.repeat(0.9 * MB))
  await client.saved()

  const offline = new Y.Doc()
  Y.applyUpdate(offline, Y.encodeStateAsUpdate(client.doc))
  offline.getText('text').delete(0, 5 * MB)
  offline.getText('text').insert(0, 'c'.repeat(MB))
  client.send({ type: 'step2', update: Y.encodeStateAsUpdate(offline, Y.encodeStateVector(client.doc)) })
  await client.saved()
  expect((await readText(server, 'full')).length).toBe(12.6 * MB)

  await backend.createRoom('swap', updateWith('v'.repeat(9 * MB)))
  const { id } = await backend.createVersion('swap', { name: 'First' })
  await backend.edit('swap', (doc) => replace(doc, 9 * MB, 'w'.repeat(9 * MB)))
  await backend.restoreVersion('swap', id)
  expect((await readText(server, 'swap')) === 'v'.repeat(9 * MB)).toBe(true)
})

test('a room that its history fills is warned of, and compacting brings it back', async () => {
  const { server, backend, read } = await site({ SYMPHONY_MAX_DOCUMENT_BYTES: '64KiB' })
  await backend.createRoom('worn', (doc) => doc.getMap('shapes').set('only', new Y.Map()))
  const visit = () =>
    backend.edit('worn', (doc) => {
      const shape = doc.getMap('shapes').get('only') as Y.Map<number>
      for (let step = 0; step < 200; step++) for (const key of 'xy') shape.set(key, step)
    })
  while ((await backend.getRoom('worn')).fullness < 0.8) await visit()
  await expect.poll(server.output).toMatch(/"room":"worn","percent":8\d,"msg":"room is nearly full/)
  expect(await read('symphony_rooms_nearly_full')).toBe(1)
  await expect(async () => {
    for (;;) await visit()
  }).rejects.toMatchObject({ code: 'over_limit' })

  const client = new SymphonyClient(server.url, { WebSocket })
  onTestFinished(() => client.leave('worn'))
  const [room, stock] = [client.enter('worn'), await joinStock(server, 'worn')]
  await room.synced()
  const before = Y.encodeStateAsUpdate(stock.doc)
  const errors: string[] = []
  room.subscribe('error', ({ code }) => errors.push(code))
  expect((await backend.compactRoom('worn')).sizeBytes).toBeLessThan(100)
  await expect.poll(() => errors).toEqual(['room_reset'])

  await server.restart()
  const old = new Y.Doc()
  Y.applyUpdate(old, before)
  onTestFinished(() => old.destroy())
  const closed = new Promise((resolve) => stockProvider(server.url, 'worn', old).on('connection-close', resolve))
  expect(await closed).toMatchObject({ code: 4410 })
  client.leave('worn')
  const again = client.enter('worn')
  await again.synced()
  await visit()
  const content = { only: { x: 199, y: 199 } }
  expect([
    again.doc.getMap('shapes').toJSON(),
    (await joinStock(server, 'worn')).doc.getMap('shapes').toJSON(),
  ]).toEqual([content, content])
  expect(await read('symphony_rooms_nearly_full')).toBe(0)
})

test('orphans make way after a restart too, and a stock client that skipped an update is asked for it', async () => {
  const first = await testServer()
  for (let run = 0; run < 4; run++) {
    const client = await join(first, 'room')
    for (const update of typed(...'x'.repeat(501)).slice(1)) client.send({ type: 'update', update })
    await client.saved()
  }
  const server = await restartHere(first)
  const honest = await joinStock(server, 'room')
  // The provider takes an edit with itself as the origin for the server's, and does not send it.
  honest.doc.transact(() => honest.doc.getText('text').insert(0, 'a'), honest)
  honest.doc.getText('text').insert(1, 'b')
  await expect.poll(() => readText(server, 'room')).toBe('ab')
  expect(server.output()).toContain('dropped the oldest updates that waited for a missing one')
})

test("a room's size is within a tenth as it is typed and deleted, in the API and in lists", async () => {
  const server = await serverHere()
  const backend = new Symphony({ url: server.url })
  const client = await join(server, 'typed')
  const errorOf = (size = 0) => Math.abs(size / Y.encodeStateAsUpdate(client.doc).length - 1)
  async function expectSize() {
    await client.saved()
    await expect
      .poll(async () => errorOf((await backend.listRooms()).rooms[0]?.sizeBytes), { timeout: 5000 })
      .toBeLessThan(0.1)
    expect(errorOf((await backend.getRoom('typed')).sizeBytes)).toBeLessThan(0.1)
  }
  for (const letter of 'A sentence of a paragraph. '.repeat(75)) client.text.insert(client.text.length, letter)
  await expectSize()
  client.text.delete(0, 1000)
  await expectSize()
})
