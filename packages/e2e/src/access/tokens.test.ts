import { request } from 'node:http'
import { startServer } from '@symphony/server'
import { tempDir, until } from '@symphony/testkit'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { join, knock } from '../testing/harness.ts'
import { upgradeStatus } from '../testing/stock-client.ts'
import { nowSeconds, SECRET, sign } from '../testing/tokens.ts'
import { openSite, testSite } from './site.ts'

/** The access of the client's nth welcome, or the code that it is closed with. */
function answerTo(client, nth) {
  let closeCode: number | undefined
  client.closed.then(({ code }) => (closeCode = code))
  return until('an answer', () => client.received('welcome')[nth]?.access ?? closeCode)
}

const stock = (site, token) => upgradeStatus(site.url, token ? `room?token=${token}` : 'room')
const hello = async (site, token) => answerTo(await knock(site, 'room', { token }), 0)

describe('each kind of token, on each way in', () => {
  const now = nowSeconds()
  const admin = { admin: true, rooms: undefined }
  const BAD = [401, 4401, 4401, 401]
  const FORBIDDEN = [403, 4403, 4403, 403]
  // The answers to a stock upgrade, a hello, a writer's renewal and the API.
  const KINDS = [
    ['none', null, BAD],
    ['not a JWT', 'just.some.words', BAD],
    ['forged', sign(admin, { secret: 'x'.repeat(32) }), BAD],
    ['alg: none', sign(admin, { alg: 'none' }), BAD],
    ['HS512', sign(admin, { alg: 'HS512' }), BAD],
    ['too long-lived', sign({ ...admin, iat: now, exp: now + 86_401 }), BAD],
    ['from the future', sign({ ...admin, iat: now + 300 }), BAD],
    ['not valid yet', sign({ ...admin, nbf: now + 300 }), BAD],
    ['without sub', sign({ ...admin, sub: undefined }), BAD],
    ['without iat', sign({ ...admin, iat: undefined }), BAD],
    ['without exp', sign({ ...admin, exp: undefined }), BAD],
    ['too long', sign({ ...admin, padding: 'x'.repeat(7000) }), BAD],
    ['too much info', sign({ ...admin, info: { name: 'x'.repeat(2048) } }), BAD],
    ['expired', sign({ ...admin, iat: now - 10, exp: now - 1 }), [401, 4501, 4501, 401]],
    ['other room', sign({ rooms: { other: 'write' } }), FORBIDDEN],
    ['revoked', sign({ ...admin, sub: 'eve' }), FORBIDDEN],
    ['reader', sign({ rooms: { 'ro*': 'read' } }), [101, 'read', 1012, 403]],
    ['writer', sign(), [101, 'write', 'write', 403]],
    ['writer, by a clock ahead', sign({ iat: now + 50, nbf: now + 50 }), [101, 'write', 'write', 403]],
    ['writer, with new info', sign({ info: { name: 'Ada' } }), [101, 'write', 1012, 403]],
    ['admin', sign(admin), [101, 'write', 'write', 200]],
  ]
  let site: Awaited<ReturnType<typeof openSite>>

  beforeAll(async () => {
    site = await openSite()
    await site.api('rooms/room', sign(admin), { method: 'PUT' })
    await site.revoke({ user: 'eve' })
  })
  afterAll(() => site.close())

  test.each(KINDS)('P5: %s', async (kind, token, answers) => {
    const open = await join(site, 'room', { token: sign({ sub: kind === 'revoked' ? 'eve' : 'ada' }) })
    open.send({ type: 'token', token: token ?? '' })
    const { status } = await site.api('rooms/room/json', token)
    expect([await stock(site, token), await hello(site, token), await answerTo(open, 1), status]).toEqual(answers)
  })
})

test('no token or secret reaches the log, and a refused client loads no room', async () => {
  const site = await testSite()
  const refused = [sign({}, { secret: 'x'.repeat(32) }), sign({ exp: 1 }), sign({ nbf: 'soon' }), sign({ rooms: {} })]
  const present = (token) => Promise.all([stock(site, token), hello(site, token), site.api('rooms/room/json', token)])
  for (const token of refused) await present(token)
  expect(site.log.join()).toMatch('client refused')
  expect(site.log.join()).not.toMatch('room loaded')
  const good = sign({ admin: true })
  await present(good)
  expect(site.log.join()).toMatch('room loaded')
  for (const part of [SECRET, ...[good, ...refused].flatMap((token) => token.split('.'))]) {
    expect(site.log.join()).not.toContain(part)
  }
})

test('every secret of a list verifies, and no other', async () => {
  const secrets = ['a', 'b', 'c'].map((letter) => letter.repeat(32))
  const site = await testSite({ secret: `${secrets[0]}, ${secrets[1]}` })
  expect(await Promise.all(secrets.map((secret) => stock(site, sign({}, { secret }))))).toEqual([101, 101, 401])
})

test('tokens are the default, and need a secret', async () => {
  await expect(startServer({ port: 0, dataDir: tempDir() })).rejects.toThrow(/need a secret/)
  await expect(startServer({ port: 0, dataDir: tempDir(), auth: false })).rejects.toThrow(/auth must be/)
})

describe('dev', () => {
  const UPGRADE = {
    connection: 'upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': '13',
    'sec-websocket-key': Buffer.alloc(16).toString('base64'),
  }

  function statusOf({ port }, path, headers) {
    return new Promise((resolve, reject) => {
      const answer = (response) => {
        resolve(response.statusCode)
        response.socket.destroy()
      }
      request({ host: '127.0.0.1', port, path, headers, agent: false }, answer)
        .on('upgrade', answer)
        .on('error', reject)
        .end()
    })
  }

  test('P5: needs no token, and honours one if it has a secret', async () => {
    const tokens = [null, sign({ rooms: { room: 'read' } }), 'bad']
    const answers = (site) => Promise.all(tokens.map((token) => hello(site, token)))
    expect(await answers(await testSite({ auth: 'dev' }))).toEqual(['write', 'read', 4401])
    expect(await answers(await testSite({ auth: 'dev', secret: undefined }))).toEqual(['write', 'write', 'write'])
  })

  test.each([
    [{}, true],
    [{ origin: 'http://localhost:5173', host: 'localhost:4400' }, true],
    [{ origin: 'https://app.localhost', host: '[::1]:4400' }, true],
    [{ origin: 'https://example.com' }, false],
    [{ origin: 'http://localhost.example.com' }, false],
    [{ origin: 'http://127.0.0.1.example.com' }, false],
    [{ origin: 'null' }, false],
    [{ host: 'example.com:4400' }, false],
  ])('P5: a request with %j is answered: %s', async (headers, isAnswered) => {
    const site = await testSite({ auth: 'dev', secret: undefined })
    expect([
      await statusOf(site, '/rooms/room', { ...UPGRADE, ...headers }),
      await statusOf(site, '/rooms/room', { ...UPGRADE, 'sec-websocket-protocol': 'symphony.v1', ...headers }),
      await statusOf(site, '/api/rooms/room/json', headers),
    ]).toEqual(isAnswered ? [101, 101, 404] : [403, 403, 403])
  })
})
