import { sumLatency } from './latency.ts'
import type { Sample } from './result.ts'

const MAX_LAG_P99_MS = 20
const MAX_BUSY = 0.9
const MAX_BUSY_SHARE_OF_STEPS = 0.1
const LOCAL_ERRORS = {
  EMFILE: 'a worker ran out of file descriptors',
  ENFILE: 'the machine ran out of file descriptors',
  EADDRNOTAVAIL: 'the machine ran out of ports',
}

/** The sign that the load test held itself back, or null if there is none. */
export function bottleneckOf(series: readonly Sample[], errors: Record<string, number>): string | null {
  for (const [kind, sign] of Object.entries(LOCAL_ERRORS)) if (errors[kind]) return sign
  const lagMs = sumLatency(series.map((sample) => sample.latency.lag))?.p99 ?? 0
  if (lagMs > MAX_LAG_P99_MS) return `it sent ${Math.round(lagMs)} ms late at the 99th percentile`
  // The last steps are the check, which goes as fast as it can.
  const loaded = series.filter(({ counts }) => counts.edits || counts.presence)
  const busy = loaded.filter((sample) => sample.busy > MAX_BUSY).length
  if (busy <= loaded.length * MAX_BUSY_SHARE_OF_STEPS) return null
  return `a worker had no time to spare in ${Math.round((100 * busy) / loaded.length)}% of the run`
}
