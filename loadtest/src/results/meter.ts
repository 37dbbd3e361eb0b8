import { performance } from 'node:perf_hooks'
import type { Histogram } from 'hdr-histogram-js'
import { latencyOf, newHistogram, record } from './latency.ts'
import { type Counts, type Latencies, MEASURES, type Measure, noCounts, type Sample, sumByName } from './result.ts'

const MAX_ERROR_KINDS = 64

/** What one worker measured in one step. */
export interface Reading {
  sample: Omit<Sample, 'at'>
  errors: Record<string, number>
  /** The longest that one of its users has been away after the storm, exactly. */
  slowestBackMs: number
}

/** Takes a worker's measurements. */
export class Meter {
  counts: Counts = noCounts()
  readonly #isBystander: boolean
  readonly #histograms = Object.fromEntries(MEASURES.map((name) => [name, newHistogram()])) as Record<
    Measure,
    Histogram
  >
  readonly #errors = new Map<string, number>()
  #slowestBackMs = 0
  #cpu: NodeJS.CpuUsage
  #loop = performance.eventLoopUtilization()

  constructor(isBystander: boolean) {
    this.#isBystander = isBystander
    // The first encoding is slow, and would otherwise show as the server's delay.
    latencyOf(this.#histograms.lag)
    this.#cpu = process.cpuUsage()
  }

  time(measure: Measure, ms: number): void {
    record(this.#histograms[measure], ms)
    if (this.#isBystander && (measure === 'edit' || measure === 'presence')) record(this.#histograms.bystander, ms)
  }

  cameBack(afterMs: number): void {
    this.counts.stormBack++
    this.#slowestBackMs = Math.max(this.#slowestBackMs, afterMs)
    this.time('rejoin', afterMs)
  }

  error(kind: string): void {
    const name = this.#errors.size < MAX_ERROR_KINDS || this.#errors.has(kind) ? kind : 'other'
    this.#errors.set(name, (this.#errors.get(name) ?? 0) + 1)
  }

  /** All since the last call. */
  take(users: number): Reading {
    const latency: Latencies = {}
    for (const measure of MEASURES) {
      const histogram = this.#histograms[measure]
      if (histogram.totalCount > 0) latency[measure] = latencyOf(histogram)
      histogram.reset()
    }
    const { user, system } = process.cpuUsage(this.#cpu)
    const errors = Object.fromEntries(this.#errors)
    const sample = {
      users,
      counts: sumByName([this.counts]),
      errors: Object.values(errors).reduce((sum, count) => sum + count, 0),
      cpuMs: Math.round((user + system) / 1000),
      busy: Number(performance.eventLoopUtilization(this.#loop).utilization.toFixed(3)),
      latency,
    }
    this.counts = noCounts()
    this.#errors.clear()
    this.#cpu = process.cpuUsage()
    this.#loop = performance.eventLoopUtilization()
    return { sample, errors, slowestBackMs: this.#slowestBackMs }
  }
}
