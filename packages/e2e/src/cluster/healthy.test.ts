import { SymphonyClient } from '@symphony/client'
import { test } from 'vitest'
import { WebSocket } from 'ws'
import { metric } from '../testing/http.ts'
import { textOf, withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { tapsRedis: true })

test('/metrics counts what happened, on the internal port alone', async (context) => {
  const { expect } = context
  const { servers, join, listed } = await stageCluster(context, { isFirst: true })
  const [a, b] = servers
  const ada = await join(a, 'plan')
  for (const letter of 'abc') await write(ada, letter)
  await listed('plan')
  await expect.poll(textOf(await join(b, 'plan'))).toBe('abc')

  const expected = {
    symphony_connections: [1, 1],
    symphony_rooms: [1, 1],
    symphony_edits_total: [3, 0],
    symphony_time_to_saved_seconds_count: [3, 0],
    symphony_journal_backlog_bytes: [0, 0],
    'symphony_room_loads_total{source="store"}': [1, 0],
    'symphony_room_loads_total{source="peer"}': [0, 1],
    symphony_checkpoints_total: [0, 0],
  }
  for (const [series, values] of Object.entries(expected)) {
    expect([await metric(a, series), await metric(b, series)], series).toEqual(values)
  }
  expect(await metric(a, 'symphony_event_loop_delay_seconds{quantile="1"}')).toBeGreaterThanOrEqual(0)
  expect((await fetch(`${a.httpUrl}/metrics`)).status).toBe(404)

  ada.socket.close(1000)
  await expect.poll(() => metric(a, 'symphony_closes_total{code="1000"}')).toBe(1)
  await expect.poll(() => metric(a, 'symphony_checkpoints_total')).toBe(1)
  expect(await metric(a, 'symphony_connections')).toBe(0)
})

test('presence and events cross servers, and go to Redis only while another holds the room', async (context) => {
  const { expect } = context
  const { servers, join, tapRedis } = await stageCluster(context)
  const [a, b, c] = servers
  let sentToRedis = ''
  tapRedis(a, (message, direction) => {
    if (direction === 'request') sentToRedis += message.toString('latin1')
    return true
  })
  const [ada, al] = [await join(a, 'lobby'), await join(a, 'lobby')]
  const events = (user: typeof ada) => user.received('event').map(({ event }) => event)
  const names = (user: typeof ada) => [...user.presence.values()].map(({ name }) => name).sort()

  ada.sendPresence({ name: 'Ada' })
  ada.broadcast('for one server')
  await expect.poll(() => [names(al), events(al)]).toEqual([['Ada'], ['for one server']])
  await write(ada, 'a later edit')
  expect(sentToRedis).toContain('a later edit')
  expect(sentToRedis).not.toMatch(/"Ada"|for one server/)

  // Ada does nothing more, and the newcomers must still see her.
  const [bo, cy] = [await join(b, 'lobby'), await join(c, 'lobby')]
  await expect.poll(() => [names(bo), names(cy)], { timeout: 5000 }).toEqual([['Ada'], ['Ada']])
  expect(sentToRedis).toContain('"Ada"')
  bo.sendPresence({ name: 'Bo' })
  bo.broadcast('for all')
  await expect.poll(() => names(cy)).toEqual(['Ada', 'Bo'])
  await expect.poll(() => [events(ada), events(cy)]).toEqual([['for all'], ['for all']])

  bo.close()
  await expect.poll(() => [names(al), names(cy)], { timeout: 5000 }).toEqual([['Ada'], ['Ada']])
  expect([events(al), events(bo)]).toEqual([['for one server', 'for all'], []])
})

test('P1: a drain reports not ready, spreads its closes, and leaves every room in S3', async (context) => {
  const { expect } = context
  const { servers, enter, redis, enterFromStores } = await stageCluster(context, { servers: 2 })
  const [witness, draining] = servers
  const rooms = ['one', 'two', 'three', 'four']
  const crowds = []
  for (const room of rooms) crowds.push(await Promise.all(Array.from({ length: 150 }, () => enter(draining, room))))
  await Promise.all(crowds.map(([first], index) => write(first, `room ${index}`)))
  const closes = crowds.flat().map(({ closed }) => closed.then(({ code }) => ({ code, at: performance.now() })))

  const exit = draining.kill('SIGTERM')
  await Promise.race(closes)
  expect((await fetch(`${draining.httpUrl}/readyz`)).status).toBe(503)
  const closed = await Promise.all(closes)
  expect(new Set(closed.map(({ code }) => code))).toEqual(new Set([1012]))
  // At 200 a second, the middle half takes 1.5 s. A busy machine only lengthens that.
  const times = closed.map(({ at }) => at).sort((x, y) => x - y)
  expect(times[450] - times[150]).toBeGreaterThan(750)
  expect(await exit).toEqual({ code: 0, signal: null })

  await redis.command('FLUSHALL')
  for (const [index, room] of rooms.entries())
    expect((await enterFromStores(witness, room)).text.toString()).toBe(`room ${index}`)
})

test('clients that lose their server at one moment come back at different ones', async (context) => {
  const { servers, defer } = await stageCluster(context, { servers: 1 })
  const retries: number[] = []
  const rooms = Array.from({ length: 50 }, () => {
    let closedAt: number | null = null
    let retried = false
    class Watched extends WebSocket {
      constructor(...args: ConstructorParameters<typeof WebSocket>) {
        super(...args)
        if (closedAt !== null && !retried) retried = retries.push(performance.now() - closedAt) > 0
        this.on('close', () => (closedAt ??= performance.now()))
      }
    }
    const client = new SymphonyClient(servers[0].url, { WebSocket: Watched })
    defer(() => client.leave('crowd'))
    return client.enter('crowd')
  })
  await Promise.all(rooms.map((room) => room.synced()))

  await servers[0].kill('SIGTERM')
  await context.expect.poll(() => retries).toHaveLength(rooms.length)
  context.expect(Math.max(...retries) - Math.min(...retries)).toBeGreaterThan(250)
})
