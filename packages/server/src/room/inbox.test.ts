import { expect, test } from 'vitest'
import { VirtualClock } from '../testing/virtual-clock.ts'
import { Inbox } from './inbox.ts'

test('P4: a flood is read in order, in turns, with the line paused, and none of it is dropped', async () => {
  const virtual = new VirtualClock()
  let workedMs = 0
  const clock = { now: () => virtual.now() + workedMs, after: virtual.after.bind(virtual) }
  const context = { clock, resting: 0 }
  const line = {
    paused: false,
    pause: () => Object.assign(line, { paused: true }),
    resume: () => Object.assign(line, { paused: false }),
  }
  const read = []
  const consume = (message) => {
    workedMs += 1
    return read.push(message.number) > 0
  }
  const inbox = new Inbox(context, line, { consume, drained() {} })
  const numbers = Array.from({ length: 600 }, (_, number) => number)

  for (const number of numbers) inbox.push({ number, length: 10 })
  expect([read.length, line.paused]).toEqual([6, true])
  await virtual.advance(300)
  expect(read.length).toBe(306)
  await virtual.advance(310)
  expect([read, line.paused, context.resting]).toEqual([numbers, false, 0])
})
