/** Milliseconds on the machine's monotonic clock, which all of its processes share. */
export function machineMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000
}

/** Gives the milliseconds since `originMs` on {@link machineMs}, without a BigInt for each reading. */
export function clockFrom(originMs: number): () => number {
  // The first use of `performance` loads it, which must not fall between the two readings.
  const local = performance.now()
  const offset = machineMs() - local - originMs
  return () => performance.now() + offset
}
