import { execFileSync } from 'node:child_process'
import { INSTALL_TIMEOUT_MS, requireProgram, type Served } from '@symphony/testkit'
import { beforeAll, expect, test } from 'vitest'
import { appendText, join, readText, testServer } from './testing/harness.ts'
import { typed } from './testing/updates.ts'

let prlimit: string
beforeAll(async () => {
  prlimit = await requireProgram('prlimit')
}, INSTALL_TIMEOUT_MS)

/** With a file size limit of 0, the kernel fails each of the server's writes, as it does on a full disk. */
function limitFiles(server: Served, bytes: 0 | 'unlimited') {
  execFileSync(prlimit, ['--pid', String(server.pid), `--fsize=${bytes}:`])
}

const complaints = (server: Served) => server.output().match(/"level":"(warn|error)"/g)?.length ?? 0

test('P1: on a full disk nothing is called saved, and all is once there is space again', async () => {
  const server = await testServer()
  await appendText(server, 'notes', 'old kept')
  const [typist, eraser, early, idle] = await Promise.all([1, 2, 3, 4].map(() => join(server, 'notes')))
  const [first, second] = typed('<first', ' second>')

  limitFiles(server, 0)
  typist.text.insert(8, ' new')
  await expect.poll(() => complaints(server)).toBeGreaterThan(0)
  eraser.text.delete(0, 4)
  early.send({ type: 'update', update: second })
  // It changes nothing, but a report on it would vouch for what the room holds.
  idle.send({ type: 'update', update: Uint8Array.of(0, 0) })
  const clients = [typist, eraser, early, idle]
  await expect.poll(() => idle.text.toString()).toBe('kept new')
  for (const client of clients) await client.sync()
  expect(clients.map((client) => client.savedCount)).toEqual([0, 0, 0, 0])

  limitFiles(server, 'unlimited')
  await Promise.all(clients.map((client) => client.saved()))
  await server.restart()
  const reader = await join(server, 'notes')
  expect(reader.text.toString()).toBe('kept new')
  reader.send({ type: 'update', update: first })
  await expect.poll(() => readText(server, 'notes')).toContain('<first second>')
})

test('P1: a later write does not vouch for an earlier one that failed', async () => {
  const server = await testServer()
  const writer = await join(server, 'notes')
  limitFiles(server, 0)
  writer.text.insert(0, 'failed, ')
  await expect.poll(() => complaints(server)).toBeGreaterThan(0)
  limitFiles(server, 'unlimited')
  writer.text.insert(8, 'then written')

  await writer.saved()
  await server.restart()
  expect(await readText(server, 'notes')).toBe('failed, then written')
})

test('P1: a shutdown that cannot store its rooms says so, and harms nothing that was saved', async () => {
  const server = await testServer({ env: { SYMPHONY_DRAIN_SECONDS: '1' } })
  await appendText(server, 'notes', 'saved')
  const writer = await join(server, 'notes')
  limitFiles(server, 0)
  writer.text.insert(5, ' unsaved')
  await writer.sync()

  expect(await server.kill('SIGTERM')).toEqual({ code: 1, signal: null })
  expect(server.output()).toContain('could not stop cleanly')
  await writer.closed
  expect(writer.savedCount).toBe(0)
  await server.restart()
  expect(await readText(server, 'notes')).toBe('saved')
})
