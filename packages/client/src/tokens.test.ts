import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { SymphonyClient } from './client.ts'
import { fakeRoom } from './testing/fake-transport.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const pass = (ms) => vi.advanceTimersByTimeAsync(ms)
const tokensOn = (line) => line.sent.filter((message) => 'token' in message).map(({ token }) => token)

/** A room whose token function gives t1, t2 and so on, unless the test says otherwise. */
async function start(prepare = (_token) => {}) {
  const token = vi.fn(() => `t${token.mock.calls.length}`)
  prepare(token)
  const fake = await fakeRoom(null, token)
  await pass(0)
  return { ...fake, token }
}

function refuse(line, code) {
  line.handlers.opened()
  line.handlers.closed(code, '')
}

test.each([
  [2000, 1000],
  [20_000, 10_000],
  [10, 200],
])('P5: a token with %i ms left is renewed on its line after %i ms', async (expiresInMs, dueMs) => {
  const { lines } = await start()
  lines[0].accept({ expiresInMs })
  await pass(dueMs - 1)
  expect(tokensOn(lines[0])).toEqual(['t1'])
  await pass(1)
  expect(lines.map(tokensOn)).toEqual([['t1', 't2']])
})

test('a reconnect reuses the token, unless it has expired', async () => {
  const { lines } = await start()
  for (const code of [1006, 4501, 4501]) {
    refuse(lines.at(-1), code)
    await pass(1000)
  }
  lines[3].accept()
  expect(lines.flatMap(tokensOn)).toEqual(['t1', 't1', 't2', 't3'])
})

test.each([
  [4401, 'bad_token'],
  [4403, 'forbidden'],
])('P7: after %i one fresh token is tried, anew after each sync', async (closeCode, code) => {
  const { room, lines, errors } = await start()
  refuse(lines[0], closeCode)
  await pass(2000)
  lines[1].accept()
  lines[1].handlers.closed(closeCode, '')
  await pass(2000)
  refuse(lines[2], closeCode)
  expect([lines.flatMap(tokensOn), room.status, errors]).toEqual([['t1', 't2', 't3'], 'closed', [code]])
  expect(vi.getTimerCount()).toBe(0)
})

test('the fresh token after a revocation is not asked for within its second', async () => {
  const { lines, token } = await start()
  refuse(lines[0], 4403)
  await pass(999)
  expect(token).toHaveBeenCalledTimes(1)
})

test('P7: tokens that have always expired are asked for ever more slowly', async () => {
  const random = vi.spyOn(Math, 'random').mockReturnValue(0.5)
  const { room, lines, token } = await start()
  for (let ms = 0; ms < 20_000; ms += 25) {
    if (!lines.at(-1).ended) refuse(lines.at(-1), 4501)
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
  const { lines, token, errors } = await start((token) => token.mockImplementation(failing))
  await pass(40_000)
  expect(token.mock.calls.length).toBeLessThan(22)
  expect([lines, errors]).toEqual([[], ['token_failed']])
  token.mockImplementation(() => 'good')
  await pass(35_000)
  lines.at(-1).accept()
  expect(tokensOn(lines.at(-1))).toEqual(['good'])
})

test('a renewal that fails is tried again on the same line', async () => {
  const { lines, token } = await start()
  token.mockRejectedValueOnce(new Error('down'))
  lines[0].accept({ expiresInMs: 4000 })
  await pass(3000)
  expect(lines.map(tokensOn)).toEqual([['t1', 't3']])
})

test('null closes the room, also at a renewal', async () => {
  const first = await start((token) => token.mockReturnValue(null))
  const later = await start()
  later.token.mockReturnValue(null)
  later.lines[0].accept({ expiresInMs: 1000 })
  await pass(500)
  for (const { room } of [first, later]) await expect(room.synced()).rejects.toMatchObject({ code: 'no_token' })
  expect([first.lines, vi.getTimerCount()]).toEqual([[], 0])
})

test('P7: a token that arrives after the room was left opens nothing', async () => {
  let answer = (_token) => {}
  const { stay, lines } = await start((token) => token.mockReturnValue(new Promise((resolve) => (answer = resolve))))
  stay.leave()
  answer('late')
  await pass(0)
  expect([lines, vi.getTimerCount()]).toEqual([[], 0])
})

test('a promise in place of a token is refused at once', () => {
  expect(() => new SymphonyClient('ws://localhost', { token: Promise.resolve('t') })).toThrow(/string or a function/)
})
