import type { Clock } from '../ports.ts'
import type { Vitals } from '../records.ts'

const RATE_MS = 3000
const SAVED_MS = 10_000
/** Times to saved are counted in buckets, each this much wider than the last, so that they take bounded memory. */
const BUCKET_RATIO = 1.05
const SHORTEST_MS = 0.1

interface Interval {
  from: number
  to: number
  edits: number
  cpuMs: number
  /** Counts, by bucket. */
  saves: Map<number, number>
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function p99(intervals: Interval[]): number | null {
  const buckets = intervals.flatMap(({ saves }) => [...saves]).sort(([a], [b]) => b - a)
  let slower = buckets.reduce((total, [, count]) => total + count, 0) / 100
  for (const [bucket, count] of buckets) {
    slower -= count
    if (slower < 0) return Number((BUCKET_RATIO ** bucket).toPrecision(3))
  }
  return null
}

/** A server's load over its last few seconds. */
export class Meter {
  readonly #clock: Clock
  #past: Interval[] = []
  #from: number
  #cpuMs = cpuMs()
  #edits = 0
  #saves = new Map<number, number>()

  constructor(clock: Clock) {
    this.#clock = clock
    this.#from = clock.now()
  }

  edited(): void {
    this.#edits++
  }

  saved(tookMs: number): void {
    const bucket = Math.round(Math.log(Math.max(tookMs, SHORTEST_MS)) / Math.log(BUCKET_RATIO))
    this.#saves.set(bucket, (this.#saves.get(bucket) ?? 0) + 1)
  }

  read(): Pick<Vitals, 'editsPerSecond' | 'savedMs' | 'cpu' | 'memoryBytes'> {
    const now = this.#clock.now()
    const used = cpuMs()
    this.#past = this.#past.filter(({ to }) => to > now - SAVED_MS)
    this.#past.push({ from: this.#from, to: now, edits: this.#edits, cpuMs: used - this.#cpuMs, saves: this.#saves })
    this.#from = now
    this.#cpuMs = used
    this.#edits = 0
    this.#saves = new Map()

    const recent = this.#past.filter(({ to }) => to > now - RATE_MS)
    const elapsedMs = Math.max(1, now - (recent[0]?.from ?? now))
    const perMs = (figure: 'edits' | 'cpuMs'): number => recent.reduce((all, one) => all + one[figure], 0) / elapsedMs
    return {
      editsPerSecond: perMs('edits') * 1000,
      savedMs: p99(this.#past),
      cpu: perMs('cpuMs'),
      memoryBytes: process.memoryUsage.rss(),
    }
  }
}
