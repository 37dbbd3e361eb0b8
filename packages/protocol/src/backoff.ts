/**
 * How long to wait after `failures` earlier failures in a row: `firstMs`, doubled each time up to `longestMs`.
 * `random`, from 0 to 1, picks a time in the upper half of that, so that those who failed together retry apart.
 */
export function backoffMs(failures: number, firstMs: number, longestMs: number, random = 1): number {
  return Math.min(longestMs, firstMs * 2 ** failures) * (0.5 + random / 2)
}
