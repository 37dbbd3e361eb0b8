// Hocuspocus's own provider against a real server: documents, presence and stateless messages.
import { setTimeout as sleep } from 'node:timers/promises'
import { Symphony } from '@symphony/node'
import { until } from '@symphony/testkit'
import { expect, test, vi } from 'vitest'
import * as Y from 'yjs'
import { enter, testSite } from '../access/site.ts'
import { joinStock, lineTo, readText, testServer } from '../testing/harness.ts'
import { SECRET, sign } from '../testing/tokens.ts'
import { providersOf, VERSIONS, withEachVersion } from './testing/providers.ts'

const openSite = (options) => testSite({ auth: 'off', ...options })
const backendOf = ({ port }) => new Symphony({ url: `http://127.0.0.1:${port}`, secret: SECRET })
const names = (user) => () => user.others().map(({ name }) => name)

test(
  'it syncs at every path under /hocuspocus, and a name is taken as it stands',
  withEachVersion(async ({ join }) => {
    const site = await openSite()
    const name = 'team/100%25 café'
    const ada = await join(site, name.normalize('NFD'))
    for (const path of ['/hocuspocus/', '/hocuspocus/any/thing', '/hocuspocus?key=1'])
      (await join(site, name, { path })).type('x')
    await expect.poll(ada.read).toBe('xxx')
    expect(await readText(site, name)).toBe('xxx')
  }),
)

test(
  "it shares a room's document and presence with the SDK and y-websocket",
  withEachVersion(async ({ join }) => {
    const site = await testSite()
    const ada = await join(site, 'room', { token: sign({ info: { name: 'Ada' } }) })
    const bo = enter(site, sign({ sub: 'bo' }), { presence: { tool: 'pen' } })
    const cy = await joinStock(site, `room?token=${sign({ sub: 'cy' })}`)
    await bo.room.synced()
    ada.type('a')
    bo.text.insert(0, 'b')
    cy.doc.getText('text').insert(0, 'c')
    const letters = () =>
      [ada.text, bo.text, cy.doc.getText('text')].map((text) => [...text.toString()].sort().join(''))
    await expect.poll(letters).toEqual(['abc', 'abc', 'abc'])

    ada.provider.setAwarenessField('symphony', { user: 'someone else' })
    ada.provider.setAwarenessField('presence', { tool: 'brush' })
    cy.awareness.setLocalStateField('cursor', 1)
    await expect
      .poll(() => ada.others().map(({ symphony }) => symphony.user))
      .toEqual(expect.arrayContaining(['bo', 'cy']))
    const adaInSdk = () => bo.room.getOthers().find(({ clientId }) => clientId === ada.document.clientID)
    await expect.poll(adaInSdk).toMatchObject({ user: 'ada', info: { name: 'Ada' }, presence: { tool: 'brush' } })
    await expect.poll(() => cy.awareness.getStates().get(ada.document.clientID)?.user).toEqual({ name: 'Ada' })

    ada.provider.destroy()
    await expect.poll(adaInSdk).toBeUndefined()
    await expect.poll(async () => (await backendOf(site).getRoom('room')).connections).toBe(2)
  }),
)

test(
  "stateless messages are the SDK's events and the backend's, and reach other providers as they were written",
  withEachVersion(async ({ open, join }) => {
    const site = await testSite()
    const bo = enter(site, sign({ sub: 'bo' }))
    const events = []
    bo.room.subscribe('event', (event) => events.push(event))
    await bo.room.synced()
    const cy = await join(site, 'room', { token: sign({ sub: 'cy' }) })
    const ada = open(site, 'room', { token: () => sleep(100, sign()) })
    const payloads = [
      'sent before the token',
      '{"emoji":"🎉"}',
      '{ "spaced": 1 }',
      '[12345678901234567890]',
      '42',
      '{',
      '',
    ]
    ada.provider.sendStateless(payloads[0])
    await ada.saved()
    for (const payload of payloads.slice(1)) ada.provider.sendStateless(payload)
    await expect.poll(() => cy.seen.stateless).toEqual(payloads)
    await expect.poll(() => events.map(({ event }) => event)).toEqual(payloads.with(1, { emoji: '🎉' }))
    expect(events.at(-1)).toMatchObject({ user: 'ada', clientId: ada.document.clientID })

    bo.room.broadcast({ type: 'wave' })
    bo.room.broadcast('plain')
    await expect.poll(() => ada.seen.stateless).toEqual(['{"type":"wave"}', 'plain'])
    await backendOf(site).broadcast('room', { type: 'saved' })
    await expect.poll(() => ada.seen.stateless.at(-1)).toBe('{"type":"saved"}')
  }),
)

test(
  'documents share a socket, and one that is refused or closed costs the others nothing',
  withEachVersion(async ({ socket, open, join }) => {
    const site = await openSite({ limits: { presenceBytes: 1000 } })
    const shared = socket(site)
    const pages = await Promise.all(Array.from({ length: 40 }, (_, at) => join(shared, `page ${at}`)))
    const [closed, refused, ...rest] = pages
    const misnamed = ['a*b', 'x'.repeat(5000)].map((name) => open(shared, name))
    closed.provider.destroy()
    refused.provider.sendStateless('x'.repeat(1001))
    await expect
      .poll(() => [refused, ...misnamed].map(({ seen }) => seen.denials))
      .toEqual([
        ['4413: the stateless message is past the limit of 1000 bytes'],
        ['4400: a room name cannot contain control characters or "*"'],
        ['4400: a room name is at most 256 bytes'],
      ])
    for (const [at, page] of rest.entries()) page.type(`text ${at}`)
    await Promise.all(rest.map((page) => page.saved()))
    expect([await readText(site, 'page 2'), await readText(site, 'page 39')]).toEqual(['text 0', 'text 37'])
    await expect
      .poll(
        async () =>
          (
            await backendOf(site)
              .getPresence('page 0')
              .catch(() => [])
          ).length,
      )
      .toBe(0)
    expect(rest[0].seen.closes).toEqual([])
  }),
)

test(
  'a provider that is destroyed and made again, as React does, syncs and is seen',
  withEachVersion(async ({ socket, open, join }) => {
    const site = await openSite()
    const bo = await join(site)
    const shared = socket(site)
    const document = new Y.Doc()
    open(shared, 'room', { document }).provider.destroy()
    for (const name of ['before the socket opened', 'afterwards']) {
      const ada = open(shared, 'room', { document })
      ada.provider.setAwarenessField('name', name)
      await ada.saved()
      ada.type('x')
      await ada.saved()
      await expect.poll(names(bo)).toEqual([name])
      for (let moves = 0; moves < 20; moves++) ada.provider.setAwarenessField('moves', moves)
      expect(ada.seen).toMatchObject({ closes: [], surplus: 0 })
      ada.provider.destroy()
    }
    await expect.poll(bo.read).toBe('xx')
  }),
)

test.each([
  ['typing', (text) => text.insert(0, 'abc'), 'abcabcabc0123456789'],
  ['deleting', (text) => text.delete(0, 1), '3456789'],
])(
  'after %s offline, it comes back, is seen at once, and its count stays exact',
  withEachVersion(async ({ join }, _, edit, expected) => {
    const site = await openSite()
    const line = await lineTo(site)
    const [ada, bo] = [await join(line), await join(site)]
    ada.provider.setAwarenessField('name', 'Ada')
    bo.provider.setAwarenessField('name', 'Bo')
    ada.type('0123456789')
    await ada.saved()
    await expect.poll(names(ada)).toEqual(['Bo'])
    line.cut()
    await ada.offline()
    await expect.poll(names(bo)).toEqual([])
    for (let edits = 0; edits < 3; edits++) edit(ada.text)
    line.restore()
    await ada.saved()
    await expect.poll(bo.read).toBe(expected)
    // Well before the 15 s after which presence is repeated anyway.
    await expect.poll(() => [names(ada)(), names(bo)()], { timeout: 8000 }).toEqual([['Bo'], ['Ada']])

    ada.type('!')
    expect(ada.provider.unsyncedChanges).toBe(1)
    await ada.saved()
    ada.provider.forceSync()
    await ada.saved()
    expect(ada.seen.surplus).toBe(0)
  }),
)

test(
  'a deletion just as it connects leaves no change unsynced for good',
  withEachVersion(async ({ open }) => {
    const site = await openSite()
    const ada = open(site)
    ada.type('ab')
    ada.provider.on('outgoingMessage', ({ message }) => {
      if (message.description === 'First sync step' && ada.read() === 'ab') queueMicrotask(() => ada.text.delete(1, 1))
    })
    await until('the deletion', () => ada.read() === 'a')
    await ada.saved()
    expect([await readText(site, 'room'), ada.seen.surplus, ada.seen.closes]).toEqual(['a', 0, [1012]])
  }),
)

test.each([
  ['typing', 'deleting', '123456789x'],
  ['deleting', 'typing', '123456789x'],
  ['typing', 'forcing a sync', '0123456789x'],
])(
  '%s in onConnect, after %s offline, is confirmed exactly',
  withEachVersion(async ({ join }, inOnConnect, offline, expected) => {
    const site = await openSite()
    const line = await lineTo(site)
    const ada = await join(line)
    const actions = {
      typing: () => ada.type('x'),
      deleting: () => ada.text.delete(0, 1),
      'forcing a sync': () => ada.provider.forceSync(),
    }
    ada.type('0123456789')
    await ada.saved()
    line.cut()
    await ada.offline()
    actions[offline]()
    ada.provider.on('connect', vi.fn().mockImplementationOnce(actions[inOnConnect]))
    line.restore()
    await expect.poll(() => readText(site, 'room')).toBe(expected)
    await ada.saved()
    ada.type('!')
    await ada.saved()
    expect(ada.seen.surplus).toBe(0)
  }),
)

test(
  'a message past the limit refuses its document, and the socket stays up for the others',
  withEachVersion(async ({ socket, join }) => {
    const site = await openSite({ limits: { documentBytes: 100_000 } })
    const shared = socket(site)
    const [ada, other] = [await join(shared), await join(shared, 'other')]
    ada.type('x'.repeat(3_000_000))
    other.type('after it')
    await other.saved()
    expect([await readText(site, 'other'), other.seen.closes]).toEqual(['after it', []])
    expect(ada.seen.denials).toEqual(['4413: the message is past the limit of 200000 bytes'])
    expect(ada.provider.hasUnsyncedChanges).toBe(true)
  }),
)

test(
  'a burst of edits that outruns the server is stored whole, and confirmed exactly',
  withEachVersion(async ({ join }) => {
    const site = await openSite()
    const ada = await join(site)
    for (let edits = 0; edits < 3000; edits++) ada.type('x')
    await ada.saved()
    expect([(await readText(site, 'room')).length, ada.seen.surplus, ada.seen.closes]).toEqual([3000, 0, []])
  }),
)

test.each(VERSIONS)(
  'P1: whenever it has no unsynced changes, a killed server has them all (version %i)',
  async (version) => {
    const { open } = providersOf(version)
    const server = await testServer()
    const ada = open(server)
    for (const round of [1, 2]) {
      let killed: Promise<unknown> | null = null
      let written = ''
      const killIfSynced = () => {
        if (ada.provider.unsyncedChanges > 0 || killed) return
        written = ada.read()
        killed = server.kill()
      }
      ada.provider.on('unsyncedChanges', killIfSynced)
      for (let edits = 0; !killed; edits++) {
        if (edits < 300) ada.type(String(round))
        await sleep(1)
      }
      await killed
      ada.provider.off('unsyncedChanges', killIfSynced)
      await ada.offline()
      ada.provider.configuration.websocketProvider.disconnect()
      await server.restart()
      expect((await readText(server, 'room')).slice(0, written.length)).toBe(written)
      expect(written).toContain(String(round))
      void ada.provider.configuration.websocketProvider.connect()
    }
    await ada.saved()
    expect(ada.seen.surplus).toBe(0)
  },
)

test(
  'a large document goes up and comes down whole, before the provider calls itself synced',
  withEachVersion(async ({ open }) => {
    const site = await openSite()
    const ada = open(site)
    ada.type('x'.repeat(3_000_000))
    await ada.saved()
    const lengths = []
    const bo = open(site, 'room', { onSynced: () => lengths.push(bo.text.length) })
    await bo.saved()
    expect(lengths).toEqual([3_000_000])
  }),
)

test('a quiet socket stays up, even with no awareness', async () => {
  const site = await openSite({ timings: { heartbeatMs: 200, helloMs: 1000 } })
  await withEachVersion(async ({ version, socket, join }) => {
    let keepalives = 0
    const quiet = socket(site, { messageReconnectTimeout: 2000, onMessage: () => keepalives++ })
    const ada = await join(quiet, `${version}`, { awareness: null })
    await until('longer than any time-out', () => keepalives > 15)
    ada.type('still here')
    await ada.saved()
    expect(ada.seen.closes).toEqual([])
  })()
})

test(
  'a document that finds its room full gets in once there is a place, and the socket stays up',
  withEachVersion(async ({ socket, open, join }) => {
    const site = await openSite({ limits: { roomConnections: 1 } })
    const bo = await join(site, 'full')
    const shared = socket(site)
    const other = await join(shared, 'other')
    const ada = open(shared, 'full')
    await until('a refusal', () => site.log.some((line) => line.includes('at its limit of 1')))
    ada.type('waited!')
    ada.text.delete(6, 1)
    bo.provider.destroy()
    await ada.saved()
    ada.provider.destroy()
    await expect.poll(() => readText(site, 'full').catch(String)).toBe('waited')
    expect([other.seen.closes, ada.seen.denials, ada.seen.surplus]).toEqual([[], [], 0])
  }),
)

test(
  'alone on its socket, such a document connects again, and never at once',
  withEachVersion(async ({ open, join }) => {
    const site = await openSite({ limits: { roomConnections: 1 } })
    const bo = await join(site)
    const startedAt = performance.now()
    const ada = open(site)
    ada.type('waited')
    await expect.poll(() => ada.seen.closes).toEqual([1013, 1013])
    expect(performance.now() - startedAt).toBeGreaterThan(1900)
    bo.provider.destroy()
    await ada.saved()
  }),
)

test.each([
  ['deleted', (backend) => backend.deleteRoom('room').then(() => backend.createRoom('room')), ''],
  ['compacted', (backend) => backend.compactRoom('room'), 'old'],
])(
  'P6: a room that was %s refuses an old copy, and takes a new one',
  withEachVersion(async ({ socket, open, join }, how, change, expected) => {
    const site = await openSite()
    const shared = socket(site)
    const [ada, other] = [await join(shared), await join(shared, 'other')]
    ada.type('old')
    await ada.saved()
    await change(backendOf(site))
    const denial = [`4410: the room was ${how}`]
    await expect.poll(() => ada.seen.denials).toEqual(denial)

    ada.provider.destroy()
    ada.type(' and more')
    const again = open(shared, 'room', { document: ada.document })
    await expect.poll(() => again.seen.denials).toEqual(denial)
    expect([again.read(), again.provider.hasUnsyncedChanges]).toEqual(['old and more', true])
    again.provider.destroy()
    expect((await join(shared)).read()).toBe(expected)
    expect(other.seen.closes).toEqual([])
  }),
)

test('every version comes back from a restart, with what was typed meanwhile', async () => {
  const server = await testServer()
  const users = await Promise.all(VERSIONS.map((version) => providersOf(version).join(server, `${version}`)))
  for (const user of users) user.type('before')
  await server.stop()
  for (const user of users) user.type(', after')
  await server.restart()
  for (const [at, user] of users.entries()) {
    await user.saved()
    expect([await readText(server, `${VERSIONS[at]}`), user.seen.closes[0]]).toEqual(['before, after', 1012])
  }
})

test('version 2 syncs what was typed between its disconnect() and connect()', async () => {
  const site = await openSite()
  const { join } = providersOf(2)
  const [ada, bo] = [await join(site, 'room', { broadcast: false }), await join(site)]
  ada.provider.setAwarenessField('name', 'Ada')
  await expect.poll(names(bo)).toEqual(['Ada'])
  ada.provider.disconnect()
  await expect.poll(names(bo)).toEqual([])
  ada.type('a')
  bo.type('b')
  await bo.saved()
  await ada.provider.connect()
  await ada.saved()
  await expect.poll(() => [ada.read().length, bo.read().length]).toEqual([2, 2])
  await expect.poll(names(bo), { timeout: 8000 }).toEqual(['Ada'])
})

test('version 4 has two sessions of one document on a socket, and may batch its edits', async () => {
  const { socket, join } = providersOf(4)
  const shared = socket(await openSite())
  const options = { sessionAwareness: true, flushDelay: 20 }
  const [ada, bo] = [await join(shared, 'room', options), await join(shared, 'room', options)]
  for (const letter of 'batch') ada.type(letter)
  ada.provider.setAwarenessField('name', 'Ada')
  await ada.saved()
  await expect.poll(() => [bo.read(), names(bo)()]).toEqual(['batch', ['Ada']])
})
