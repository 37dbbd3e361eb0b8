import { once } from 'node:events'
import { MessageChannel } from 'node:worker_threads'
import { expect, test } from 'vitest'
import { systemClock, within } from './clock.ts'

test('an answer that arrived while the process stood still beats the deadline', async () => {
  const { port1, port2 } = new MessageChannel()
  await new Promise(setImmediate)
  const answer = within(systemClock, 5, once(port1, 'message'), () => 'late')
  port2.postMessage('in time')
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
  expect(await answer).toEqual(['in time'])
  port1.close()
})

test('work that never ends meets the deadline', async () => {
  expect(await within(systemClock, 5, new Promise(() => {}), () => 'late')).toBe('late')
})
