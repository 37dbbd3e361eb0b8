import { decodePollReply, encodePollRequest, MAX_BATCH_BYTES, PollVerb, streamOf } from '@symphony/protocol'
import { expect, test, vi } from 'vitest'
import { testSite } from '../access/site.ts'
import { lineTo } from '../testing/harness.ts'
import { nowSeconds, sign } from '../testing/tokens.ts'
import { allSynced, visit } from './office.ts'

const NOTHING = new Uint8Array(0)
const OPEN = encodePollRequest({ verb: PollVerb.open, id: '', position: 0, batch: NOTHING })
const post = ({ port }, body, headers = {}) =>
  fetch(`http://127.0.0.1:${port}/rooms/room`, { method: 'POST', body, headers })

async function ask(site, verb, id = '', position = 0, batch = NOTHING) {
  const response = await post(site, encodePollRequest({ verb, id, position, batch }))
  return decodePollReply(new Uint8Array(await response.arrayBuffer()))
}
const open = async (site) => (await ask(site, PollVerb.open)).text

test('P5: bad tokens, revocation and deletion close the room, with their reasons', async () => {
  const site = await testSite()
  await expect(visit(site).room.synced()).rejects.toMatchObject({ code: 'bad_token' })
  const outsider = visit(site, { token: sign({ rooms: {} }) })
  await expect(outsider.room.synced()).rejects.toThrow('the token gives no access to this room')

  const [ada, bo] = [visit(site, { token: sign() }), visit(site, { token: sign({ sub: 'bo' }) })]
  bo.text.insert(0, 'a')
  await Promise.all([ada.room.synced(), bo.room.saved()])
  await site.revoke({ user: 'ada' })
  await expect.poll(() => ada.errors).toMatchObject([{ code: 'forbidden', message: expect.stringMatching(/revoked/) }])
  await site.api('rooms/room', sign({ sub: 'backend', admin: true }), { method: 'DELETE' })
  await expect.poll(() => bo.errors).toMatchObject([{ code: 'room_deleted' }])
})

test('P5: a token is renewed without a drop', async () => {
  const token = vi.fn(() => sign({ exp: nowSeconds() + 4 }))
  const { room, text, statuses } = visit(await testSite(), { token })
  await expect.poll(() => token.mock.calls.length).toBeGreaterThan(2)
  text.insert(0, 'a')
  await room.saved()
  expect(statuses).toEqual(['connected'])
})

test('P4: limits on a document, a message and connections are named', async () => {
  const site = await testSite({ auth: 'off', limits: { documentBytes: 1000, serverConnections: 2 } })
  const id = await open(site)
  await ask(site, PollVerb.send, id, 0, streamOf([new Uint8Array(2001)]).subarray(0, 4))
  expect(await ask(site, PollVerb.poll, id)).toMatchObject({ code: 4413, text: expect.stringMatching(/2000 bytes/) })

  const { room, text } = visit(site)
  await Promise.all([room.synced(), visit(site).room.synced()])
  expect(await ask(site, PollVerb.open)).toMatchObject({ code: 1013, text: expect.stringMatching(/limit of 2/) })
  text.insert(0, 'x'.repeat(1500))
  await expect(room.saved()).rejects.toMatchObject({ code: 'over_limit' })
})

test('P7: a reader that stops polling is closed, and catches up afterwards', async () => {
  const site = await testSite({ auth: 'off', limits: { unsentBytes: 3000 } })
  const line = await lineTo(site)
  const [ada, bo] = [visit(site), visit(line)]
  await allSynced(ada, bo)
  line.stall()
  for (let round = 0; round < 12; round++) {
    ada.text.insert(0, 'x'.repeat(600))
    await ada.room.saved()
  }
  line.restore()
  await expect.poll(() => bo.statuses).toEqual(['connected', 'reconnecting', 'connected'])
  await expect.poll(() => bo.text.length).toBe(ada.text.length)
})

test('P7: large hellos with no token share one budget', async () => {
  const site = await testSite({ limits: { messageBytes: 2 ** 21 } })
  const stream = streamOf([new Uint8Array(2 ** 21)])
  const ids = [await open(site), await open(site), await open(site)]
  for (const id of ids) {
    for (let at = 0; at < 24 * MAX_BATCH_BYTES; at += MAX_BATCH_BYTES) {
      await ask(site, PollVerb.send, id, at, stream.subarray(at, at + MAX_BATCH_BYTES))
    }
  }
  const replies = await Promise.all(ids.map((id) => ask(site, PollVerb.send, id)))
  expect(replies.map(({ code }) => code)).toEqual([1012, 0, 0])
})

test('bad requests are refused, nothing is cached, and dev answers only loopback pages', async () => {
  const site = await testSite({ auth: 'dev' })
  expect((await post(site, 'nonsense')).status).toBe(400)
  expect((await post(site, new Uint8Array(MAX_BATCH_BYTES + 2000))).status).toBe(413)
  expect((await ask(site, PollVerb.poll, 'unknown')).code).toBe(1012)
  expect((await ask(site, PollVerb.poll, await open(site), 99)).code).toBe(4400)
  expect((await post(site, OPEN, { origin: 'https://example.com' })).status).toBe(403)
  const { status, headers } = await post(site, OPEN, { origin: 'http://localhost:5173' })
  expect([status, headers.get('cache-control')]).toEqual([200, 'no-store, no-transform'])
})
