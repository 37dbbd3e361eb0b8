import { once } from 'node:events'
import { request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { Symphony } from '@symphony/node'
import { tempDir } from '@symphony/testkit'
import { expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { visit } from '../polling/office.ts'
import { join, joinStock, knock, testServer } from '../testing/harness.ts'
import { nowSeconds, SECRET, sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { openSite, testSite } from './site.ts'

const EVERYWHERE = { rooms: { '*': 'write' } }
const WITH_TOKENS = { env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } }

const backendOf = ({ url }) => new Symphony({ url, secret: SECRET })

async function admits(site, token, room = 'room') {
  const client = await knock(site, room, { token })
  return client.sync().then(
    () => true,
    async () => (await client.closed).code,
  )
}

/** Puts this process's clock ahead while `act` runs, and not that of a server which runs as its own. */
async function withClockOff(seconds, act) {
  const realNow = Date.now
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 1000 * seconds)
  return act(() => Math.floor(realNow() / 1000)).finally(() => spy.mockRestore())
}

test('P5: a pattern revokes a user in its rooms, and with no user everyone there but admins on the API', async () => {
  const site = await testSite()
  const backend = backendOf(site)
  const [ada, bo, admin] = [EVERYWHERE, { sub: 'bo', ...EVERYWHERE }, { sub: 'boss', admin: true }].map((claims) =>
    sign(claims),
  )
  await backend.createRoom('café/plan')
  const [inPlan, bossInPlan] = [
    await join(site, 'café/plan', { token: ada }),
    await join(site, 'café/plan', { token: admin }),
  ]
  const [inZoo, inCafes] = [await join(site, 'zoo/a', { token: ada }), await join(site, 'cafés', { token: bo })]

  await Promise.all([
    backend.revoke({ user: 'ada', room: 'zoo/*' }),
    backend.revoke({ room: 'café/*'.normalize('NFD') }),
  ])
  for (const client of [inPlan, bossInPlan, inZoo]) expect((await client.closed).code).toBe(4403)
  await inCafes.sync()
  const tries = [
    [ada, 'zoo/b'],
    [ada, 'zoo'],
    [bo, 'zoo/a'],
    [bo, 'café/new'],
    [sign(EVERYWHERE), 'café/plan'],
  ]
  expect(await Promise.all(tries.map((pair) => admits(site, ...pair)))).toEqual([4403, true, true, 4403, true])
  expect((await site.api(`rooms/${encodeURIComponent('café/plan')}`, admin)).status).toBe(200)
  await expect(backend.revoke({})).rejects.toMatchObject({ code: 'malformed', field: 'user' })
})

test.each([3, 50])('P5: a token from a clock %i s fast stays refused once it was presented', async (seconds) => {
  const dataDir = tempDir()
  const first = await openSite({ dataDir })
  const fast = () => sign({ iat: nowSeconds() + seconds, admin: true })
  const token = fast()
  ;(await join(first, 'room', { token })).close()
  await first.revoke({ user: 'ada' })
  const later = [sign(), fast()]
  expect([await admits(first, token), (await first.api('rooms', token)).status]).toEqual([4403, 403])
  await first.close()

  const second = await testSite({ dataDir })
  expect([await admits(second, token), (await second.api('rooms', token)).status]).toEqual([4403, 403])
  for (const token of later) expect(await admits(second, token)).toBe(true)
})

test('P5: a backend whose clock is 3, 50, -3 or -300 s off revokes its earlier tokens only', async () => {
  const server = await testServer(WITH_TOKENS)
  const cases = []
  for (const seconds of [3, 50, -3, -300]) {
    await withClockOff(seconds, async (rightIat) => {
      const [backend, colleague] = [backendOf(server), backendOf(server)]
      const user = `${seconds} s off`
      const grant = { user, admin: true }
      const earlier = [await backend.token(grant), await colleague.token(grant), sign({ sub: user, iat: rightIat() })]
      await backend.revoke({ user })
      const later = [await backend.token(grant)]
      if (seconds > -10) later.push(await colleague.token(grant))
      if (seconds < 10) later.push(sign({ sub: user, iat: rightIat() }))
      cases.push({ user, earlier, later })
    })
  }

  await server.restart()
  for (const { user, earlier, later } of cases) {
    for (const token of earlier) expect(await admits(server, token), user).toBe(4403)
    for (const token of later) expect(await admits(server, token), user).toBe(true)
    const headers = { authorization: `Bearer ${earlier[0]}` }
    expect((await fetch(`${server.httpUrl}/api/rooms`, { headers })).status, user).toBe(403)
  }
})

test('P5: nobody can edit once a revocation has been answered, by any client or transport', async () => {
  const site = await testSite()
  const backend = backendOf(site)
  await backend.createRoom('room')
  for (let round = 0; round < 3; round++) {
    const token = sign()
    const [raw, stock, polling] = [
      await join(site, 'room', { token }),
      await joinStock(site, `room?token=${token}`),
      visit(site, { token }),
    ]
    await polling.room.synced()
    // The answer comes when the second ends, so this leaves a periodic check the least time.
    await sleep(1000 - ((Date.now() + 50) % 1000))
    await backend.revoke({ user: 'ada' })
    for (const text of [raw.text, stock.doc.getText('text'), polling.text]) text.insert(0, 'late')
    await raw.closed
    await expect.poll(() => [stock.wsconnected, polling.room.status]).toEqual([false, 'closed'])
    expect(await backend.getJson('room')).toEqual({})
  }
})

test('P5: a request whose body is still coming is refused, and one that has begun ends first', async () => {
  const site = await testSite()
  const backend = backendOf(site)
  const token = sign({ admin: true })
  const update = updateWith('late')
  const headers = { authorization: `Bearer ${token}`, 'content-length': update.length, expect: '100-continue' }
  async function begin(room) {
    const upload = request(`http://127.0.0.1:${site.port}/api/rooms/${room}/doc`, { method: 'POST', headers })
    const status = once(upload, 'response').then(([response]) => response.resume().statusCode)
    await once(upload, 'continue')
    return { upload, status }
  }
  const slow = await begin('slow')

  // This one waits for an update that it follows, for longer than a revocation takes by itself.
  const doc = new Y.Doc()
  doc.getText('text').insert(0, 'first')
  const [first, known] = [Y.encodeStateAsUpdate(doc), Y.encodeStateVector(doc)]
  doc.getText('text').insert(5, ' second')
  const waiting = site.api('rooms/gap/doc', token, { method: 'POST', body: Y.encodeStateAsUpdate(doc, known) })
  await expect.poll(() => site.log.some((line) => line.includes('"gap"'))).toBe(true)

  await backend.revoke({ user: 'ada' })
  slow.upload.end(update)
  await backend.applyUpdate('gap', first)
  expect([await slow.status, (await waiting).status]).toEqual([403, 409])
  expect(await backend.getJson('gap')).toEqual({ text: 'first' })
  await expect(backend.getRoom('slow')).rejects.toMatchObject({ code: 'room_not_found' })
})

test('P5: an admin can revoke their own token', async () => {
  const site = await testSite()
  const token = sign({ admin: true })
  const revoke = () => site.api('revocations', token, { method: 'POST', body: JSON.stringify({ user: 'ada' }) })
  expect([(await revoke()).status, (await revoke()).status]).toEqual([204, 403])
})
