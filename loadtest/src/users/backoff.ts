// The SDK's timings, so that a storm here is the storm that its clients would make.
import { CloseCode, KEEPALIVE_MS } from '@symphony/protocol'

export const OPEN_TIMEOUT_MS = 10_000
export const SILENCE_MS: number = 2.5 * KEEPALIVE_MS
export const STABLE_AFTER_MS = 10_000
export const TRIES_WITH_AFFINITY = 2

const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 5000
const CROWD_RETRY_MS = 3000

/** The longest wait before the next try, after this many earlier retries and this close code. */
export function retryWithinMs(retries: number, code?: number): number {
  const isCrowd = code === CloseCode.restarting || code === CloseCode.tryLater
  return Math.max(isCrowd ? CROWD_RETRY_MS : 0, Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** retries))
}

/** Whether a close code tells the client to stop. */
export const isFinal = (code = 0): boolean => code >= 4400 && code < 4500
