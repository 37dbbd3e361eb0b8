import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { SymphonyClient } from './client.ts'
import { fakeRoom } from './testing/fake-transport.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const pass = (ms) => vi.advanceTimersByTimeAsync(ms)
const tokensOn = (connection) => connection.sent.filter((message) => 'token' in message).map(({ token }) => token)

/** A room whose token function gives t1, t2 and so on, unless the test says otherwise. */
async function start(prepare = (_token) => {}) {
  const token = vi.fn(() => `t${token.mock.calls.length}`)
  prepare(token)
  const fake = await fakeRoom(null, token)
  await pass(0)
  return { ...fake, token }
}

function refuse(connection, code) {
  connection.handlers.opened()
  connection.handlers.closed(code, '')
}

test.each([
  [2000, 1000],
  [20_000, 10_000],
  [10, 200],
])('P5: a token with %i ms left is renewed on its connection after %i ms', async (expiresInMs, dueMs) => {
  const { connections } = await start()
  connections[0].accept({ expiresInMs })
  await pass(dueMs - 1)
  expect(tokensOn(connections[0])).toEqual(['t1'])
  await pass(1)
  expect(connections.map(tokensOn)).toEqual([['t1', 't2']])
})

test('a reconnect reuses the token, unless it has expired', async () => {
  const { connections } = await start()
  for (const code of [1006, 4501, 4501]) {
    refuse(connections.at(-1), code)
    await pass(1000)
  }
  connections[3].accept()
  expect(connections.flatMap(tokensOn)).toEqual(['t1', 't1', 't2', 't3'])
})

test.each([
  [4401, 'bad_token'],
  [4403, 'forbidden'],
])('P7: after %i one fresh token is tried, anew after each sync', async (closeCode, code) => {
  const { room, connections, errors } = await start()
  refuse(connections[0], closeCode)
  await pass(2000)
  connections[1].accept()
  connections[1].handlers.closed(closeCode, '')
  await pass(2000)
  refuse(connections[2], closeCode)
  expect([connections.flatMap(tokensOn), room.status, errors]).toEqual([['t1', 't2', 't3'], 'closed', [code]])
  expect(vi.getTimerCount()).toBe(0)
})

test('the fresh token after a revocation is not asked for within its second', async () => {
  const { connections, token } = await start()
  refuse(connections[0], 4403)
  await pass(999)
  expect(token).toHaveBeenCalledTimes(1)
})

test('P7: tokens that have always expired are asked for ever more slowly', async () => {
  const random = vi.spyOn(Math, 'random').mockReturnValue(0.5)
  const { room, connections, token } = await start()
  for (let ms = 0; ms < 20_000; ms += 25) {
    if (!connections.at(-1).ended) refuse(connections.at(-1), 4501)
    await pass(25)
  }
  random.mockRestore()
  expect([token.mock.calls.length, room.status]).toEqual([12, 'connecting'])
})

test.each([
  ['throws', () => JSON.parse('{')],
  ['rejects', () => Promise.reject(new Error('down'))],
  ['gives an object', () => ({ token: 't' })],
  ['never answers', () => new Promise(() => {})],
])('P7: a function that %s is reported once, and tried again with backoff', async (_, failing) => {
  const { connections, token, errors } = await start((token) => token.mockImplementation(failing))
  await pass(40_000)
  expect(token.mock.calls.length).toBeLessThan(22)
  expect([connections, errors]).toEqual([[], ['token_failed']])
  token.mockImplementation(() => 'good')
  await pass(35_000)
  connections.at(-1).accept()
  expect(tokensOn(connections.at(-1))).toEqual(['good'])
})

test('a renewal that fails is tried again on the same connection', async () => {
  const { connections, token } = await start()
  token.mockRejectedValueOnce(new Error('down'))
  connections[0].accept({ expiresInMs: 4000 })
  await pass(3000)
  expect(connections.map(tokensOn)).toEqual([['t1', 't3']])
})

test('null closes the room, also at a renewal', async () => {
  const first = await start((token) => token.mockReturnValue(null))
  const later = await start()
  later.token.mockReturnValue(null)
  later.connections[0].accept({ expiresInMs: 1000 })
  await pass(500)
  for (const { room } of [first, later]) await expect(room.synced()).rejects.toMatchObject({ code: 'no_token' })
  expect([first.connections, vi.getTimerCount()]).toEqual([[], 0])
})

test('P7: a token that arrives after the room was left opens nothing', async () => {
  let answer = (_token) => {}
  const { refCount, connections } = await start((token) =>
    token.mockReturnValue(new Promise((resolve) => (answer = resolve))),
  )
  refCount.leave()
  answer('late')
  await pass(0)
  expect([connections, vi.getTimerCount()]).toEqual([[], 0])
})

test('a promise in place of a token is refused at once', () => {
  expect(() => new SymphonyClient('ws://localhost', { token: Promise.resolve('t') })).toThrow(/string or a function/)
})
