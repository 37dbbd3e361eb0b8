// Hocuspocus's own provider against a server that asks for tokens.
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '@symphony/testkit'
import { expect, test } from 'vitest'
import { testSite } from '../access/site.ts'
import { lineTo } from '../testing/harness.ts'
import { nowSeconds, sign } from '../testing/tokens.ts'
import { providersOf, withEachVersion } from './testing/providers.ts'

const EVERY_ROOM = { rooms: { '*': 'write' } }
const READER = { sub: 'reader', rooms: { room: 'read' } }
const brief = (claims) => sign({ exp: nowSeconds() + 4, ...claims })

/** A provider that ignores a request for a token is given up on after a sixth of `helloMs`. */
const openSite = () => testSite({ timings: { helloMs: 12_000 } })

test(
  'P5: without a good token it is told why, once, and neither reads nor writes',
  withEachVersion(async ({ socket, open, join }) => {
    const site = await openSite()
    const shared = socket(site)
    const token = sign(EVERY_ROOM)
    const tokens = {
      none: undefined,
      forged: sign(EVERY_ROOM, { secret: 'another secret of the right length' }),
      long: 'x'.repeat(20_000),
      expired: sign({ ...EVERY_ROOM, iat: nowSeconds() - 900, exp: nowSeconds() - 600 }),
      elsewhere: sign(),
    }
    const owners = await Promise.all(Object.keys(tokens).map((name) => join(site, name, { token })))
    for (const owner of owners) owner.type('secret')
    const good = await join(shared, 'good', { token })
    const refused = Object.entries(tokens).map(([name, token]) => open(shared, name, { token }))
    const codes = () => refused.map(({ seen }) => seen.denials.map((reason) => Number.parseInt(reason, 10)))
    for (const stranger of refused) stranger.type('!')
    await expect.poll(codes).toEqual([[4401], [4401], [4401], [4501], [4403]])
    expect(refused[0].seen.denials).toEqual(['4401: a token is required'])

    for (const user of [...refused, good]) user.type('!')
    await good.saved()
    expect([codes().flat().length, good.seen.closes]).toEqual([5, []])
    expect(refused.map(({ read, others }) => [read(), others()])).toEqual(Array(5).fill(['!!', []]))
    expect(owners.map(({ read }) => read())).toEqual(Array(5).fill('secret'))
  }),
)

test(
  'a slow token is waited for, whatever the provider sends before it',
  withEachVersion(async ({ open, join }) => {
    const site = await openSite()
    const ada = open(site, 'room', { token: () => sleep(300, sign()) })
    ada.provider.forceSync()
    ada.type('early')
    await ada.saved()
    expect((await join(site, 'room', { token: sign() })).read()).toBe('early')
    expect(ada.seen).toMatchObject({ denials: [], closes: [], surplus: 0, scopes: ['read-write'] })
  }),
)

test(
  'P5: a reader syncs and is seen, and its edits stay unsynced, also after a reconnect',
  withEachVersion(async ({ join }) => {
    const site = await openSite()
    const line = await lineTo(site)
    const ada = await join(site, 'room', { token: sign() })
    ada.type('to read!')
    ada.text.delete(7, 1)
    await ada.saved()
    const readers = await Promise.all([1, 2, 3].map(() => join(line, 'room', { token: sign(READER) })))
    const [quiet, typing, deleting] = readers
    expect([quiet.read(), quiet.seen.scopes]).toEqual(['to read', ['readonly']])
    await expect.poll(() => ada.others().map(({ symphony }) => symphony.access)).toEqual(['read', 'read', 'read'])
    typing.type('?')
    deleting.text.delete(0, 1)

    line.cut()
    await Promise.all(readers.map((reader) => reader.offline()))
    line.restore()
    await quiet.saved()
    await until('all to sync', () => readers.every(({ provider }) => provider.synced))
    // It follows whatever the server made of their answers.
    for (const reader of readers) reader.provider.sendStateless('here')
    await expect.poll(() => ada.seen.stateless).toHaveLength(3)
    ada.text.insert(2, 'o')
    await ada.saved()
    await expect.poll(() => readers.map(({ read }) => read())).toEqual(['too read', 'too read?', 'oo read'])
    expect([ada.read(), ...readers.map(({ provider }) => provider.unsyncedChanges)]).toEqual(['too read', 0, 1, 1])
  }),
)

test(
  'a token function keeps it in past each expiry, and a string does not',
  withEachVersion(async ({ version, join }) => {
    const site = await openSite()
    let calls = 0
    const ada = await join(site, 'room', { token: () => brief({ jti: calls++ }) })
    const bo = await join(site, 'room', { token: brief({ sub: 'bo' }) })
    await expect.poll(() => bo.seen.denials).toEqual([expect.stringMatching(/^4501: /)])
    await until('a third token', () => calls >= 3)
    ada.type('still here')
    await ada.saved()
    expect([ada.seen.denials, bo.read()]).toEqual([[], ''])
    // Version 2 has to connect again for a token.
    expect(new Set(ada.seen.closes)).toEqual(new Set(version === 2 ? [1012] : []))
    if (version > 2) expect(ada.seen.scopes).toEqual(['read-write'])
  }),
)

test(
  'a renewal that changes its access takes effect, and loses no edit',
  withEachVersion(async ({ version, join }) => {
    const site = await openSite()
    const bo = await join(site, 'room', { token: sign({ sub: 'bo' }) })
    let access = 'read'
    const ada = await join(site, 'room', { token: () => brief({ rooms: { room: access } }) })
    ada.provider.setAwarenessField('name', 'Ada')
    ada.type('typed as a reader')
    access = 'write'
    await expect.poll(bo.read).toBe('typed as a reader')
    await ada.saved()
    await expect.poll(bo.others, { timeout: 8000 }).toMatchObject([{ name: 'Ada', symphony: { access: 'write' } }])
    expect([ada.seen.scopes.slice(-2), ada.seen.surplus]).toEqual([['readonly', 'read-write'], 0])
    if (version > 2) expect(ada.seen.closes).toEqual([])
  }),
)

test(
  'P5: a revocation ends one document, and leaves the socket to the others',
  withEachVersion(async ({ socket, join }) => {
    const site = await openSite()
    const shared = socket(site)
    const token = sign(EVERY_ROOM)
    const [ada, other] = [await join(shared, 'room', { token }), await join(shared, 'other', { token })]
    const bo = await join(site, 'room', { token: sign({ sub: 'bo' }) })
    await site.revoke({ user: 'ada', room: 'room' })
    ada.type('too late')
    bo.type('private')
    await expect.poll(() => ada.seen.denials).toEqual(['4403: the token was revoked'])
    other.type('goes on')
    await other.saved()
    expect([ada.read(), bo.read(), ada.provider.hasUnsyncedChanges]).toEqual(['too late', 'private', true])
    expect([other.seen.closes, bo.others()]).toEqual([[], []])
  }),
)

test(
  'a socket on which nothing is let in is closed in time',
  withEachVersion(async ({ open }) => {
    const site = await testSite({ timings: { helloMs: 1500 } })
    const stranger = open(site, 'room', { token: 'nonsense' })
    await expect.poll(() => stranger.seen.closes[0]).toBe(1013)
  }),
)

test.each([3, 4])('version %i stays in through a revocation, if it is given a new token', async (version) => {
  const site = await openSite()
  let revoked = Promise.resolve()
  const ada = await providersOf(version).join(site, 'room', { token: () => revoked.then(() => sign()) })
  revoked = site.revoke({ user: 'ada' })
  await revoked
  ada.type('back')
  await ada.saved()
  expect(ada.seen).toMatchObject({ denials: [], closes: [] })
})
