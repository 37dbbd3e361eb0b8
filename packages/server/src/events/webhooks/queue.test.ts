import { expect, test } from 'vitest'
import { sleep } from '../../support/clock.ts'
import { VirtualClock } from '../../testing/virtual-clock.ts'
import { AT_ONCE, DeliveryQueue, MAX_ROOMS, MAX_TRIES } from './queue.ts'

function start(accepts = () => true) {
  const clock = new VirtualClock()
  const seen = { tries: [], dropped: 0, open: 0, mostOpen: 0 }
  const queue = new DeliveryQueue(clock, {
    async send(message) {
      seen.tries.push({ ...message, at: clock.now() })
      seen.mostOpen = Math.max(seen.mostOpen, ++seen.open)
      await sleep(clock, 10)
      seen.open--
      return accepts(message)
    },
    dropped: (count) => (seen.dropped += count),
  })
  let id = 0
  const add = (type, room = 'room') => queue.add({ id: ++id, type: `room.${type}`, room })
  return { clock, seen, queue, add, ids: () => seen.tries.map(({ id }) => id) }
}

test("P6: a room's messages are coalesced and stay in order, and no update hides a deletion", async () => {
  const { clock, seen, add, ids } = start()
  add('updated')
  await clock.advance(1)
  for (const type of ['updated', 'deleted', 'updated', 'deleted', 'updated', 'updated']) add(type)
  await clock.advance(1000)
  expect([ids(), seen.mostOpen, seen.dropped]).toEqual([[1, 5, 7], 1, 0])
})

test('P7: retries back off, delay no other room, and end', async () => {
  const { clock, seen, add, ids } = start(({ room }) => room === 'other')
  add('updated')
  await clock.advance(100)
  add('updated', 'other')
  await clock.advance(3_600_000)
  expect([ids(), seen.dropped, clock.pending]).toEqual([[1, 2, ...Array(MAX_TRIES - 1).fill(1)], 1, 0])
  expect(seen.tries.at(-1).at).toBeGreaterThan(29 * 60_000)
})

test('P7: the queue is bounded, and a receiver that refuses is tried at a gentle pace', async () => {
  let isUp = false
  const { clock, seen, add } = start(() => isUp)
  for (let room = 0; room < MAX_ROOMS + 5; room++) add('updated', `room ${room}`)
  add('deleted')
  await clock.advance(10_000)
  expect([seen.dropped, seen.mostOpen]).toEqual([5, AT_ONCE])
  expect(seen.tries.splice(0).length).toBeLessThanOrEqual(AT_ONCE * 4 * 10)
  isUp = true
  await clock.advance(60_000)
  expect(new Set(seen.tries.map(({ room }) => room)).size).toBe(MAX_ROOMS + 1)
})

test('finishing tries at once what was waiting for a retry', async () => {
  let isUp = false
  const { clock, seen, queue, add } = start(() => isUp)
  add('deleted')
  await clock.advance(600_000)
  seen.tries.length = 0
  isUp = true
  await Promise.all([queue.finish(2000), clock.advance(20)])
  expect([seen.tries.length, seen.dropped, clock.pending]).toEqual([1, 0, 0])
})
