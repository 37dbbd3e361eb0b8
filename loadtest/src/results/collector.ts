import { type Plan, stormMs } from '../plan.ts'
import { bottleneckOf } from './bottleneck.ts'
import { sumLatency } from './latency.ts'
import type { Reading } from './meter.ts'
import { type Measurements, type Run, type Sample, type Storm, sumByName } from './result.ts'
import { sumSamples } from './series.ts'

/** Puts the workers' readings together. */
export class Collector {
  /** In milliseconds since 1970. */
  startedAt = 0
  readonly #plan: Plan
  readonly #workers: number
  readonly #onSample: (second: number, sample: Sample) => void
  readonly #steps: { sample: Sample; readings: number }[] = []
  #errors: Record<string, number> = {}
  #slowestBackMs = 0

  constructor(plan: Plan, workers: number, onSample: (second: number, sample: Sample) => void) {
    this.#plan = plan
    this.#workers = workers
    this.#onSample = onSample
  }

  readonly add = (step: number, reading: Reading): void => {
    const second = (step + 1) * this.#plan.stepSeconds
    const before = this.#steps[step]
    const sample = sumSamples(this.startedAt + second * 1000, [reading.sample, ...(before ? [before.sample] : [])])
    const readings = (before?.readings ?? 0) + 1
    this.#steps[step] = { sample, readings }
    this.#errors = sumByName([this.#errors, reading.errors])
    this.#slowestBackMs = Math.max(this.#slowestBackMs, reading.slowestBackMs)
    if (readings === this.#workers) this.#onSample(second, sample)
  }

  measurements(ending: Pick<Run, 'cutShort' | 'roomsLeft'>): Measurements {
    const { stepSeconds, rooms: _rooms, settleSeconds: _settle, tokenSeconds: _token, ...settings } = this.#plan
    const series = this.#steps.map((step) => step.sample)
    const errors = this.#errors
    const run = { ...settings, startedAt: this.startedAt, ...ending, bottleneck: bottleneckOf(series, errors) }
    return { runs: [run], errors, storm: this.#storm(series), stepSeconds, series }
  }

  #storm(series: readonly Sample[]): Storm | null {
    const { stormDropped, stormBack } = sumByName(series.map((sample) => sample.counts))
    if (!stormDropped) return null
    const allBackMs = stormBack === stormDropped ? Math.round(this.#slowestBackMs) : null
    const from = this.startedAt + stormMs(this.#plan)
    const until = from + (allBackMs ?? Number.POSITIVE_INFINITY) + this.#plan.stepSeconds * 1000
    const during = series.filter(({ at }) => at > from && at <= until)
    return { allBackMs, bystander: sumLatency(during.map((sample) => sample.latency.bystander)) }
  }
}
