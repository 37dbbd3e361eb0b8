const FIRST_RETRY_MS = 250
const LONGEST_RETRY_MS = 5_000

/** The longest wait before the next try, after this many earlier retries. */
export function retryWithinMs(retries: number): number {
  return Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** retries)
}
