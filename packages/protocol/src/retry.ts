// When a client gives a line up, and when it tries again. The load test keeps to these too, so that its storm is the
// one that the SDK's clients would make.
import { CloseCode } from './close.ts'
import { KEEPALIVE_MS } from './messages.ts'

export const OPEN_TIMEOUT_MS = 10_000
export const SILENCE_MS: number = 2.5 * KEEPALIVE_MS
/** A server that accepts and then drops at once must not be called in a hot loop. */
export const STABLE_AFTER_MS = 10_000
/** The server that a balancer picks by the key may be the broken one, so later tries go to any. */
export const TRIES_WITH_AFFINITY = 2

const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 5000
/** A server that restarts or is busy closes many clients at once, and they must not all return at once. */
const CROWD_RETRY_MS = 3000

/** The longest wait before the next try, after this many earlier retries and this close code. */
export function retryWithinMs(retries: number, code?: number): number {
  const isCrowd = code === CloseCode.restarting || code === CloseCode.tryLater
  return Math.max(isCrowd ? CROWD_RETRY_MS : 0, Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** retries))
}
