import { expect, test } from 'vitest'
import { VirtualClock } from '../testing/virtual-clock.ts'
import { InputThrottle } from './input-throttle.ts'
import { Shares } from './share.ts'

test('P4: a flood is read in order, in turns, with the connection paused, and none of it is dropped', async () => {
  const virtual = new VirtualClock()
  let workedMs = 0
  const clock = { now: () => virtual.now() + workedMs, after: virtual.after.bind(virtual) }
  const shares = new Shares(clock)
  const connection = {
    paused: false,
    pause: () => Object.assign(connection, { paused: true }),
    resume: () => Object.assign(connection, { paused: false }),
  }
  const read = []
  const consume = (message) => {
    workedMs += 1
    return read.push(message.number) > 0
  }
  const input = new InputThrottle(clock, connection, { consume, share: shares.take(null), progressed() {} })
  const numbers = Array.from({ length: 600 }, (_, number) => number)

  for (const number of numbers) input.push({ number, length: 10 })
  expect([read.length, connection.paused]).toEqual([6, true])
  await virtual.advance(300)
  expect(read.length).toBe(306)
  await virtual.advance(310)
  expect([read, connection.paused, shares.throttled]).toEqual([numbers, false, 0])
})

test("P4: a user's connections have one share of time between them, and take turns in it", async () => {
  const virtual = new VirtualClock()
  let workedMs = 0
  const clock = { now: () => virtual.now() + workedMs, after: virtual.after.bind(virtual) }
  const shares = new Shares(clock)
  function flood(user) {
    const consumer = { read: 0, share: shares.take(user), progressed() {} }
    consumer.consume = () => ++workedMs && ++consumer.read
    const input = new InputThrottle(clock, { pause() {}, resume() {} }, consumer)
    for (let left = 1000; left > 0; left--) input.push({ length: 10 })
    return consumer
  }
  const [many, one] = [Array.from({ length: 10 }, () => flood('many')), flood('one')]
  await virtual.advance(1000)
  const reads = many.map(({ read }) => read)
  expect(one.read / reads.reduce((sum, read) => sum + read)).toBeCloseTo(1, 1)
  expect(Math.min(...reads)).toBeGreaterThan(0.7 * Math.max(...reads))
})
