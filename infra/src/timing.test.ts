import { expect, test } from 'vitest'
import { KEEPALIVE_MS } from '../../packages/protocol/src/index.ts'
import { KEEP_ALIVE_MS } from '../../packages/server/src/http/listen.ts'
import { DEFAULT_TIMINGS } from '../../packages/server/src/limits.ts'
import {
  DEREGISTRATION_SECONDS,
  DRAIN_SECONDS,
  IDLE_SECONDS,
  ORIGIN_KEEP_ALIVE_SECONDS,
  STOP_SECONDS,
} from './timing.ts'

/** A quiet socket is pinged, and a waiting poll answered, by the second beat. */
const quietSeconds = Math.max(KEEPALIVE_MS, 2 * DEFAULT_TIMINGS.heartbeatMs) / 1000

test('the balancer closes no connection that is in use, and gives a poll time to end', () => {
  expect(IDLE_SECONDS).toBeGreaterThan(quietSeconds)
  expect(DEREGISTRATION_SECONDS).toBeGreaterThan(quietSeconds)
})

test('each hop gives up an idle connection before the next one does', () => {
  expect(ORIGIN_KEEP_ALIVE_SECONDS).toBeLessThan(IDLE_SECONDS)
  expect(IDLE_SECONDS).toBeLessThan(KEEP_ALIVE_MS / 1000)
})

test('a task is killed only after its server has drained and given up on a failing store', () => {
  expect(STOP_SECONDS).toBeGreaterThan(DRAIN_SECONDS + DEFAULT_TIMINGS.settleMs / 1000)
  expect(STOP_SECONDS, "Fargate's limit").toBeLessThanOrEqual(120)
})
