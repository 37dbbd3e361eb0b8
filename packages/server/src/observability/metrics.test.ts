import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { bench } from '../testing/bench.ts'
import { createMetrics } from './metrics.ts'

function measured() {
  const server = bench()
  const metrics = createMetrics(server)
  onTestFinished(() => metrics.stop())
  /** The scrape's values by series. */
  async function scrape() {
    const lines = (await metrics.registry.metrics()).split('\n').filter((line) => /^\w/.test(line))
    return Object.fromEntries(lines.map((line) => line.split(' ')).map(([series, value]) => [series, Number(value)]))
  }
  return { server, metrics, scrape, events: server.context.events }
}

test("the figures follow a room's life, and never name it", async () => {
  const { server, scrape } = measured()
  const clients = [await server.join('secret-plan'), await server.join('secret-plan')]
  server.faults.append = 300
  clients[0].type('a')
  await server.clock.advance(100)
  const busy = await scrape()
  expect(busy).toMatchObject({
    symphony_connections: 2,
    symphony_rooms: 1,
    symphony_edits_total: 1,
    symphony_time_to_saved_seconds_count: 0,
    'symphony_room_loads_total{source="store"}': 1,
    'symphony_room_loads_total{source="peer"}': 0,
  })
  expect(busy.symphony_journal_backlog_bytes).toBeGreaterThan(0)
  expect(Object.keys(busy).join()).not.toContain('secret')

  await server.clock.advance(1000)
  server.faults.writeSnapshot = 'fail'
  for (const client of clients) client.leave()
  await server.clock.advance(2000)
  expect((await scrape()).symphony_checkpoint_failures_total).toBeGreaterThan(0)
  delete server.faults.writeSnapshot
  await server.clock.advance(60_000)
  expect(await scrape()).toMatchObject({
    symphony_connections: 0,
    symphony_rooms: 0,
    symphony_journal_backlog_bytes: 0,
    symphony_checkpoints_total: 1,
    'symphony_time_to_saved_seconds_bucket{le="0.25"}': 0,
    'symphony_time_to_saved_seconds_bucket{le="0.5"}': 1,
  })
})

test('P7: catch-ups and closes are counted, in a fixed set of series', async () => {
  const { scrape, events } = measured()
  const before = await scrape()
  events.emit('caughtUp', 'reconcile')
  for (const code of [1012, 1012, 4413, 3001, 3002, 4999]) events.emit('disconnected', code)
  const after = await scrape()
  expect(after).toMatchObject({
    'symphony_catch_ups_total{how="reconcile"}': 1,
    'symphony_closes_total{code="1012"}': 2,
    'symphony_closes_total{code="4413"}': 1,
    'symphony_closes_total{code="other"}': 3,
  })
  expect(Object.keys(after)).toEqual(Object.keys(before))
})

test('a blocked event loop shows', async () => {
  const { scrape } = measured()
  const nextTimer = () => new Promise((resolve) => setTimeout(resolve, 20))
  async function longestDelay() {
    await nextTimer()
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100)
    await nextTimer()
    return (await scrape())['symphony_event_loop_delay_seconds{quantile="1"}']
  }
  await expect.poll(longestDelay).toBeGreaterThan(0.08)
})

test('nothing is counted after a stop', async () => {
  const { metrics, scrape, events } = measured()
  metrics.stop()
  events.emit('edited', 'room')
  expect((await scrape()).symphony_edits_total).toBe(0)
})

test('the manual lists every metric', () => {
  const manual = readFileSync(new URL('../../../../docs/metrics.md', import.meta.url), 'utf8')
  const listed = [...manual.matchAll(/^\| `([a-z]\w+)` \|/gm)].map(([, name]) => name)
  const names = measured()
    .metrics.registry.getMetricsAsArray()
    .map(({ name }) => name)
  expect(listed.sort()).toEqual(names.sort())
})
