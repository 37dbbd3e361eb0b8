import { Symphony } from '@symphony/node'
import { affinityKey } from '@symphony/protocol'
import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { all, guardedServer, write } from '../backend/testing/backend.ts'
import { testServer } from '../testing/harness.ts'
import { SECRET } from '../testing/tokens.ts'
import { loadtest, start } from './testing/loadtest.ts'
import { proxyTo } from './testing/proxy.ts'

/** Each run has rooms of its own. */
let shared: Served
beforeAll(async () => {
  shared = await serve()
})
afterAll(() => shared?.kill())

const env = { SYMPHONY_SECRET: SECRET }
const stored = async (backend: Symphony) => (await all(backend.storedRooms())).map(({ id }) => id)

test('P1, P2: two workers pass over wss:// with a secret, and delete their own rooms only', async () => {
  const { server, backend } = await guardedServer()
  await write(backend, 'loadtest/mine', 'kept')
  const proxy = await proxyTo(server, { tls: true })
  const { code, result, output } = await loadtest(proxy, '--users 8 --workers 2 --seconds 2 --max-p99 60000', {
    ...env,
    ...proxy.trust,
  })
  expect(result).toMatchObject({ ok: true, failures: [], runs: [{ workers: 2, roomsLeft: null }] })
  expect(result.errors).toEqual({})
  expect(code).toBe(0)
  expect(result.counts).toMatchObject({ edits: 160, saved: 160, delivered: 480, roomsChecked: 2 })
  expect(result.latency.join.count).toBe(8)
  for (const measure of ['edit', 'presence', 'saved']) expect(result.latency[measure].p50).toBeGreaterThan(0)
  expect(output).toMatch(/2 s load +8 users/)

  const room = `loadtest/${result.runs[0].id}/1-0`
  expect(proxy.visits).toContainEqual({ path: `/rooms?shard=${affinityKey(room)}`, room })
  await expect(backend.getRoom(room)).rejects.toMatchObject({ code: 'room_deleted' })
  expect(await stored(backend)).toEqual(['loadtest/mine'])
})

test('P2: a crowd spans the workers, and each of its users gets every edit', async () => {
  const { result } = await loadtest(shared, '--scenario crowd --users 20 --workers 2')
  expect(result).toMatchObject({ ok: true, counts: { edits: 200, delivered: 200 * 19, roomsChecked: 1 } })
})

test('a room that is at its limit of connections is still checked', async () => {
  const server = await testServer({ env: { SYMPHONY_MAX_ROOM_CONNECTIONS: '4' } })
  const { result } = await loadtest(server, '--scenario crowd --users 4')
  expect(result).toMatchObject({ ok: true, counts: { roomsChecked: 1 } })
})

test('P1, P2: all but one room come back from a storm, with the edits that they made meanwhile', async () => {
  const proxy = await proxyTo(shared)
  const { result } = await loadtest(proxy, '--scenario storm --users 12 --seconds 4')
  expect(result).toMatchObject({ ok: true, counts: { stormDropped: 8, stormBack: 8, saved: 480, delivered: 1440 } })
  expect(result.storm.allBackMs).toBeGreaterThan(0)
  expect(result.storm.bystander.count).toBeGreaterThan(0)
  // Its four users twice, and the check.
  expect(proxy.visits.filter(({ room }) => room.endsWith('/1-0')).length).toBeGreaterThanOrEqual(9)
})

test('P5: idle users outlast their tokens', async () => {
  const { server } = await guardedServer()
  const { result } = await loadtest(server, '--scenario idle --edit-rate 0 --token-ttl 6 --seconds 7', env)
  expect(result).toMatchObject({ ok: true, counts: { edits: 0, roomsChecked: 1 }, runs: [{ roomsLeft: null }] })
  expect(result.errors).toEqual({})
})

test('rooms that are left for new ones are checked and deleted too', async () => {
  const server = await testServer()
  const { result } = await loadtest(server, '--room-size 2 --room-lifetime 1 --seconds 2')
  expect(result).toMatchObject({ ok: true, counts: { roomsChecked: 5 }, latency: { join: { count: 10 } } })
  expect(await stored(new Symphony({ url: server.url }))).toEqual([])
})

test('users are dealt over servers by room with affinity, and one by one without', async () => {
  const roomsSeenWith = async (flag: string) => {
    const proxies = [await proxyTo(shared), await proxyTo(shared)]
    const { code } = await loadtest(proxies[0], `--url ${proxies[1].url} --users 8 ${flag}`)
    expect(code).toBe(0)
    // The first connection to each is the probe.
    return proxies.map(({ visits }) =>
      [
        ...new Set(
          visits.slice(1).map(({ path, room }) => room.split('/').at(-1) + path.replace(/^\/rooms|=..$/g, '')),
        ),
      ].sort(),
    )
  }
  expect(await roomsSeenWith('--affinity')).toEqual([['0-0?shard'], ['1-0?shard']])
  expect(await roomsSeenWith('--no-affinity')).toEqual([
    ['0-0', '1-0'],
    ['0-0', '1-0'],
  ])
})

test('Ctrl-C gives a result and deletes the rooms', async () => {
  const { server, backend } = await guardedServer()
  const { child, ended } = start(server, '--users 8 --workers 2 --seconds 600', env)
  await expect.poll(() => stored(backend)).toHaveLength(2)
  // To the whole group, as a terminal sends it.
  process.kill(-child.pid, 'SIGINT')
  const { code, result } = await ended
  expect([code, result.failures]).toEqual([1, ['the test did not finish: it was interrupted']])
  expect(result.counts.edits).toBeGreaterThan(0)
  expect(await stored(backend)).toEqual([])
})
