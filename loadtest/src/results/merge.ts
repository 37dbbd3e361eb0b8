import { z } from 'zod'
import { LoadTestError } from '../error.ts'
import { conclude } from './conclude.ts'
import { sumLatency } from './latency.ts'
import { COUNTS, FORMAT, MEASURES, type Measurements, type Result, type Storm, sumByName } from './result.ts'
import { mergeSeries } from './series.ts'

const amount = z.number().nonnegative()
const time = amount.max(8.64e15)
const note = z.string().nullable()

const latency = z
  .object({ count: amount, p50: amount, p90: amount, p99: amount, p999: amount, max: amount, histogram: z.string() })
  .refine((one) => {
    try {
      return sumLatency([one])?.count === one.count
    } catch {
      return false
    }
  }, 'its histogram is damaged')

const run = z.object({
  id: z.string(),
  startedAt: time,
  urls: z.array(z.string()),
  scenario: z.string(),
  users: amount,
  roomSize: amount,
  editRate: amount,
  presenceRate: amount,
  rampSeconds: amount,
  seconds: amount,
  roomLifetimeSeconds: amount.nullable(),
  affinity: z.boolean(),
  workers: amount,
  maxP99Ms: amount.nullable(),
  cutShort: note,
  roomsLeft: note,
  bottleneck: note,
})

const sample = z.object({
  at: time,
  users: amount,
  counts: z.partialRecord(z.enum(COUNTS), amount),
  errors: amount,
  cpuMs: amount,
  busy: amount,
  latency: z.partialRecord(z.enum(MEASURES), latency),
})

const stored = z.object({
  format: z.literal(FORMAT),
  runs: z.array(run).min(1),
  errors: z.record(z.string(), amount),
  storm: z.object({ allBackMs: amount.nullable(), bystander: latency.nullable() }).nullable(),
  stepSeconds: z.number().int().positive(),
  series: z.array(sample),
})

/** Reads what `--json` printed. @throws LoadTestError */
export function parseResult(text: string): Measurements {
  let json: unknown
  try {
    json = JSON.parse(text)
  } catch {
    throw new LoadTestError('it is not JSON')
  }
  const { data, error } = stored.safeParse(json)
  if (data) return data
  const [issue] = error.issues
  throw new LoadTestError(`it is not a load test's result (${issue?.path.join('.') || 'top'}: ${issue?.message})`)
}

function mergeStorms(storms: readonly Storm[]): Storm | null {
  if (storms.length === 0) return null
  const slowestMs = Math.max(...storms.map((storm) => storm.allBackMs ?? Number.POSITIVE_INFINITY))
  return {
    allBackMs: Number.isFinite(slowestMs) ? slowestMs : null,
    bystander: sumLatency(storms.map((storm) => storm.bystander)),
  }
}

/** One result from several machines'. Without a limit, the strictest of theirs holds. @throws LoadTestError */
export function mergeResults(all: readonly Measurements[], maxP99Ms?: number): Result {
  const runs = all.flatMap((one) => one.runs)
  const twice = runs.find(({ id }, index) => runs.findIndex((other) => other.id === id) !== index)
  if (twice) throw new LoadTestError(`the run ${twice.id} is given twice`)
  const limits = runs.flatMap((one) => one.maxP99Ms ?? [])
  const merged = {
    runs,
    errors: sumByName(all.map((one) => one.errors)),
    storm: mergeStorms(all.flatMap((one) => one.storm ?? [])),
    ...mergeSeries(all),
  }
  return conclude(merged, maxP99Ms ?? (limits.length > 0 ? Math.min(...limits) : null))
}
