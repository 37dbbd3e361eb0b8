import { once } from 'node:events'
import { SUBPROTOCOL } from '@symphony/protocol'
import { expect, onTestFinished, test, vi } from 'vitest'
import { WebSocket } from 'ws'
import { join, joinStock } from '../testing/harness.ts'
import { roomUrl } from '../testing/raw-client.ts'
import { nowSeconds, sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { enter, testSite } from './site.ts'

const READER = { sub: 'bob', rooms: { room: 'read' } }

async function joinStockWith(site, token) {
  const provider = await joinStock(site, `room?token=${token}`)
  const closed = new Promise((resolve) => provider.on('connection-close', (event) => resolve(event?.code)))
  return { provider, closed }
}

test('P5: a token that expires closes its socket with 4501', async () => {
  const site = await testSite()
  const token = sign({ exp: nowSeconds() + 3 })
  const [raw, stock, sdk] = [await join(site, 'room', { token }), await joinStockWith(site, token), enter(site, token)]
  expect([(await raw.closed).code, await stock.closed]).toEqual([4501, 4501])
  await expect.poll(() => sdk.errors).toEqual(['token_expired'])
})

test('P5: the SDK outlives several short tokens without a drop', async () => {
  const site = await testSite()
  const token = vi.fn(async () => sign({ exp: nowSeconds() + 3 }))
  const { room, text, statuses, errors } = enter(site, token)
  await expect.poll(() => token.mock.calls.length).toBeGreaterThan(4)
  text.insert(0, 'still here')
  await room.saved()
  expect([statuses, errors]).toEqual([['connected'], []])
  expect(token).toHaveBeenLastCalledWith('room')
})

test('P5: a renewal for another user is refused, and so is a flood of them', async () => {
  const site = await testSite()
  const [swapper, flooder] = [await join(site, 'room', { token: sign() }), await join(site, 'room', { token: sign() })]
  swapper.send({ type: 'token', token: sign({ sub: 'bob' }) })
  for (let sent = 0; sent < 200; sent++) flooder.send({ type: 'token', token: sign() })
  expect([(await swapper.closed).code, (await flooder.closed).code]).toEqual([4403, 1013])
})

test('P5: a revocation closes connections whatever their iat, in its room only', async () => {
  const site = await testSite()
  const token = sign({ rooms: { '*': 'write' } })
  const ahead = await join(site, 'room', { token: sign({ iat: nowSeconds() + 50 }) })
  const stock = await joinStockWith(site, token)
  const spared = [await join(site, 'other', { token }), await join(site, 'room', { token: sign({ sub: 'bob' }) })]
  await site.revoke({ user: 'ada', room: 'room' })
  expect([(await ahead.closed).code, await stock.closed]).toEqual([4403, 4403])
  for (const client of spared) await client.sync()
})

test('P5: after a revocation the SDK comes back with a fresh token, and stops with an old one', async () => {
  const site = await testSite()
  const old = vi.fn().mockReturnValue(sign())
  const [stale, fresh] = [enter(site, old), enter(site, () => sign())]
  await Promise.all([stale.room.synced(), fresh.room.synced()])
  await site.revoke({ user: 'ada' })
  await expect.poll(() => stale.errors).toEqual(['forbidden'])
  await expect.poll(() => fresh.statuses).toEqual(['connected', 'reconnecting', 'connected'])
  expect(old).toHaveBeenCalledTimes(2)
})

test("P5: a reader's initial content, first sync and edits are dropped", async () => {
  const site = await testSite()
  const reader = await join(site, 'room', { token: sign(READER), initial: updateWith('initial') })
  reader.send({ type: 'step2', update: updateWith('synced') })
  reader.send({ type: 'update', update: updateWith('edited') })
  await reader.sync()
  const writer = await join(site, 'room', { token: sign(), initial: updateWith('mine') })
  expect(writer.text.toString()).toBe('mine')
  expect(reader.received('notice').map(({ code }) => code)).toEqual(['read_only', 'read_only'])
  expect(reader.savedCount).toBe(0)

  const { provider } = await joinStockWith(site, sign(READER))
  provider.doc.getText('text').delete(0, 4)
  provider.awareness.setLocalState({ done: true })
  await expect.poll(() => writer.presence.get(provider.doc.clientID)?.done).toBe(true)
  expect((await writer.sync()).text.toString()).toBe('mine')
})

test('P5: the SDK tells a reader so, and never sends the edit, even once a renewal would allow it', async () => {
  const site = await testSite()
  let access = 'read'
  const { room, text, errors } = enter(site, () => sign({ rooms: { room: access }, exp: nowSeconds() + 3 }))
  await room.synced()
  text.insert(0, 'draft')
  await expect(room.saved()).rejects.toMatchObject({ code: 'read_only' })
  expect([room.saveStatus, errors]).toEqual(['rejected', ['read_only']])
  access = 'write'
  await expect.poll(() => errors).toEqual(['read_only', 'edit_rejected'])
  expect([room.status, room.saveStatus]).toEqual(['closed', 'rejected'])
  expect((await join(site, 'room', { token: sign() })).text.toString()).toBe('')
})

test("P5: presence and events carry the token's identity, under nobody else's id", async () => {
  const site = await testSite()
  const watcher = await join(site, 'room', { token: sign({ sub: 'watcher' }) })
  const ada = await join(site, 'room', { token: sign({ info: { name: 'Ada' } }) })
  const adaId = ada.doc.clientID
  ada.sendPresence({ user: { name: 'Boss' }, symphony: { user: 'boss' } })
  await expect.poll(() => watcher.presence.has(adaId)).toBe(true)

  const bob = await join(site, 'room', { token: sign(READER), clientId: adaId })
  bob.doc.clientID = adaId
  for (let clock = 0; clock < 3; clock++) bob.sendPresence({ user: { name: 'Bob' } })
  bob.broadcast('hi')
  await expect.poll(() => watcher.received('event')).toMatchObject([{ clientId: null, user: 'bob', event: 'hi' }])
  expect(watcher.presence.get(adaId)).toEqual({
    user: { name: 'Ada' },
    symphony: { user: 'ada', info: { name: 'Ada' }, access: 'write' },
  })
})

test('P7: unfinished hellos share one budget, and do not keep a large one out', async () => {
  const MiB = 2 ** 20
  const site = await testSite({ limits: { messageBytes: 2 * MiB } })
  const strangers = Array.from({ length: 8 }, () => new WebSocket(roomUrl(site.url, 'room'), SUBPROTOCOL))
  onTestFinished(() => strangers.forEach((socket) => void socket.terminate()))
  await Promise.all(
    strangers.map((socket) =>
      once(
        socket.on('error', () => {}),
        'open',
      ),
    ),
  )
  for (const socket of strangers) socket.send(Buffer.alloc(1.5 * MiB), { fin: false })
  await expect.poll(() => strangers.filter((socket) => socket.readyState === WebSocket.OPEN).length).toBeLessThan(3)

  const writer = await join(site, 'room', { token: sign(), initial: updateWith('x'.repeat(1.5 * MiB)) })
  for (let edit = 0; edit < 4; edit++) writer.text.insert(0, 'y'.repeat(MiB))
  await writer.saved()
  expect(writer.text.length).toBe(5.5 * MiB)
})
