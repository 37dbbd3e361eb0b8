import { setTimeout as sleep } from 'node:timers/promises'
import { freePort, type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import { guardedServer } from '../backend/testing/backend.ts'
import { testServer } from '../testing/harness.ts'
import { loadtest, start } from './testing/loadtest.ts'
import { proxyTo } from './testing/proxy.ts'

/** Each run has rooms of its own. */
let shared: Served
beforeAll(async () => {
  shared = await serve()
})
afterAll(() => shared?.kill())

/** Is true at its nth call alone. */
function only(nth: number) {
  let calls = 0
  return () => ++calls === nth
}

test.each([
  ['', 'cannot reach ws://127.0.0.1'],
  ['--users 0', '--users needs'],
  ['--edit-rate fast', '--edit-rate needs'],
  ['--scenario storm', 'a storm needs two rooms'],
  ['--scenario crowd --room-lifetime 5', '--room-lifetime goes with'],
  ['--report no/such/folder/report.html', 'cannot write the report'],
  ['--report .', 'cannot write the report'],
])('with no server and the flags "%s", it stops in one line', async (flags, reason) => {
  const { code, output } = await loadtest({ url: `ws://127.0.0.1:${await freePort()}` }, flags)
  expect(code).toBe(1)
  expect(output).toMatch(/^symphony: .+\n$/)
  expect(output).toContain(reason)
})

test('it names a missing secret, and does not trust an unknown certificate', async () => {
  const { server } = await guardedServer()
  expect(await loadtest(server)).toMatchObject({ code: 1, output: expect.stringContaining('SYMPHONY_SECRET') })
  const untrusted = await loadtest(await proxyTo(server, { tls: true }))
  expect(untrusted).toMatchObject({ code: 1, output: expect.stringContaining('self-signed certificate') })
})

test('it fails past --max-p99', async () => {
  const { code, result } = await loadtest(shared, '--max-p99 0.001 --seconds 2')
  expect([code, result.failures]).toEqual([1, [expect.stringContaining('the edit p99 is')]])
})

test('it fails if a user is dropped, though the user comes back', async () => {
  const isTheOne = only(10)
  const proxy = await proxyTo(shared, {
    meddle: (client) => ({
      fromServer({ type }) {
        if (type === 'update' && isTheOne()) client.close(1011)
        return true
      },
    }),
  })
  const { code, result } = await loadtest(proxy, '--seconds 2')
  expect([code, result.failures, result.errors]).toEqual([1, ['connections that were dropped: 1'], { close_1011: 1 }])
})

test('P2: it fails if one user misses one update', async () => {
  const isTheOne = only(1)
  const proxy = await proxyTo(shared, {
    meddle() {
      // Not before the first sync has been answered, which would make up for the loss. Nor an update that the user has,
      // as a tick sends them their own back, and those that their first sync had.
      let isSaving = false
      const clocks = new Map()
      function isNew({ type, update }) {
        const ends = type === 'step2' || type === 'update' ? [...Y.parseUpdateMeta(update).to] : []
        const later = ends.filter(([writer, clock]) => clock > (clocks.get(writer) ?? 0))
        for (const [writer, clock] of later) clocks.set(writer, clock)
        return later.length > 0
      }
      return {
        fromClient(message) {
          isNew(message)
          return true
        },
        fromServer(message) {
          isSaving ||= message.type === 'saved'
          return !(isNew(message) && isSaving && message.type === 'update' && isTheOne())
        },
      }
    },
  })
  const { code, result } = await loadtest(proxy, '--room-size 2 --seconds 3 --edit-rate 3 --settle 2')
  expect([code, result.failures]).toEqual([1, [expect.stringMatching(/did not converge.*: 1$/)]])
})

test('P1: it fails if an edit is reported saved and is not', async () => {
  const proxy = await proxyTo(shared, {
    meddle(client) {
      let count = 0
      return {
        fromServer: ({ type }) => type !== 'saved',
        fromClient({ type }) {
          if (type !== 'update' && type !== 'step2') return true
          client.send({ type: 'saved', count: ++count })
          return false
        },
      }
    },
  })
  // Alone in the room, so that nobody else can miss the edits.
  const { code, result } = await loadtest(proxy, '--users 1 --settle 2')
  expect([code, result.failures[0]]).toEqual([1, 'edits that were reported saved and are missing: 10'])
})

test('P1: it fails if edits are never reported saved', async () => {
  const proxy = await proxyTo(shared, { meddle: () => ({ fromServer: ({ type }) => type !== 'saved' }) })
  const { code, result } = await loadtest(proxy, '--settle 2')
  expect([code, result.failures]).toEqual([1, ['edits that were never reported saved: 40']])
})

test('it ends, and fails, if the server dies', async () => {
  const server = await testServer()
  const { child, ended } = start(server, '--seconds 4 --settle 1')
  await expect.poll(() => child.output()).toMatch(/load +4 users/)
  await server.kill()
  const { code, result } = await ended
  expect(code).toBe(1)
  expect(result.counts).toMatchObject({ dropped: 4, failedChecks: 1, roomsChecked: 0 })
  expect(result.warnings).toContainEqual(expect.stringContaining('could not be deleted'))
})

test('when it is held up itself, it says so, sends all that was due, and times from then', async () => {
  const { child, ended } = start(shared, '--seconds 4')
  await expect.poll(() => child.output()).toMatch(/load +4 users/)
  process.kill(-child.pid, 'SIGSTOP')
  // The length of the fault, not a wait for anything.
  await sleep(800)
  process.kill(-child.pid, 'SIGCONT')
  const { result } = await ended
  expect(result.counts.saved).toBe(160)
  expect(result.latency.edit.max).toBeGreaterThan(600)
  expect(result.warnings).toEqual([expect.stringContaining('itself a bottleneck')])
})
