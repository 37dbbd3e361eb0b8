import { expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { testSite } from '../access/site.ts'
import { lineTo } from '../testing/harness.ts'
import { allSynced, office, visit } from './office.ts'

const AUTO = { transport: 'auto', WebSocket }
const openServer = (timings = {}) => testSite({ auth: 'off', timings })

test.each(['refuse', 'hang', 'mute'])(
  'auto polls while upgrades %s, and then goes back to a socket',
  async (upgrades) => {
    const proxy = await office([await openServer({ heartbeatMs: 500 })], { upgrades })
    const { room, text, statuses, errors } = visit(proxy, AUTO)
    text.insert(0, 'polled')
    await room.saved()
    expect(proxy.seen.posts).toBeGreaterThan(0)

    proxy.rules.upgrades = 'pass'
    await expect.poll(() => statuses).toContain('reconnecting')
    proxy.rules.mishap = () => 'lose request'
    text.insert(0, 'not ')
    await room.saved()
    expect(errors).toEqual([])
  },
)

test('auto polls on a platform with no WebSocket', async () => {
  const proxy = await office([await openServer()])
  await visit(proxy, { transport: 'auto', WebSocket: false }).room.synced()
  expect(proxy.seen.upgrades).toBe(0)
})

test('a server that was down is reached by socket again', async () => {
  const server = await openServer()
  const proxy = await office([server], { mishap: () => 'lose request' })
  const { room } = visit(proxy, AUTO)
  await expect.poll(() => proxy.seen.posts).toBeGreaterThan(0)
  proxy.rules.upgrades = 'pass'
  // A try that was under way may still poll, so only the next one finds everything working.
  const { upgrades } = proxy.seen
  await expect.poll(() => proxy.seen.upgrades).toBeGreaterThan(upgrades)
  proxy.rules.mishap = undefined
  const { posts } = proxy.seen
  await room.synced()
  expect(proxy.seen.posts).toBe(posts)
})

test('P2: lost and repeated requests lose nothing, repeat nothing and keep the order', async () => {
  let count = 0
  // Each request goes wrong once.
  const troubled = new Set()
  const mishap = (body) => {
    const key = body.subarray(0, 48).toString('hex')
    if (body[0] === 0 || troubled.has(key)) return undefined
    troubled.add(key)
    return ['lose request', 'lose reply', 'repeat'][count++ % 3]
  }
  const proxy = await office([await openServer()], { mishap })
  const [ada, bo] = [visit(proxy), visit(proxy)]
  await allSynced(ada, bo)
  const rounds = [...Array(20).keys()]
  for (const round of rounds) {
    ada.text.insert(0, String(round).repeat(round % 5 === 0 ? 150_000 : 1))
    ada.room.broadcast(round)
    await ada.room.saved()
  }
  await expect.poll(() => bo.text.toString() === ada.text.toString()).toBe(true)
  await expect.poll(() => bo.events).toEqual(rounds)
  expect([ada.statuses, bo.statuses]).toEqual([['connected'], ['connected']])
  expect(count).toBeGreaterThan(40)
})

test('a room stays live behind a proxy that closes idle connections', async () => {
  const proxy = await office([await openServer()], { idleMs: 1200 })
  const [ada, bo] = [visit(proxy), visit(proxy)]
  await expect.poll(() => proxy.seen.idleCuts).toBeGreaterThan(8)
  ada.text.insert(0, 'still here')
  await expect.poll(() => bo.text.toString()).toBe('still here')
  expect([ada.statuses, bo.statuses]).toEqual([['connected'], ['connected']])
})

test('P7: a client that vanishes is cleaned up', async () => {
  const server = await openServer({ heartbeatMs: 500 })
  const line = await lineTo(server)
  const bo = visit(server)
  visit(line)
  await expect.poll(() => bo.room.getOthers()).toHaveLength(1)
  line.stall()
  await expect.poll(() => bo.room.getOthers()).toEqual([])
  const metrics = await (await fetch(`http://127.0.0.1:${server.internalPort}/metrics`)).text()
  expect(metrics).toContain('symphony_connections 1\n')
  expect(metrics).toContain('symphony_closes_total{code="1006"} 1\n')
})
