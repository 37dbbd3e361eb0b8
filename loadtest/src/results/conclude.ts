import { roomPrefix } from '../plan.ts'
import { sumLatencies } from './latency.ts'
import {
  type Counts,
  FORMAT,
  type Latencies,
  type Measurements,
  noCounts,
  type Result,
  type Run,
  sumByName,
} from './result.ts'

function faultsIn(counts: Counts): string[] {
  const faults: [string, number][] = [
    ['edits that were reported saved and are missing', counts.lost],
    ['users whose document did not converge with the server’s', counts.diverged],
    ['edits that were never reported saved', counts.unsaved],
    ['connections that were dropped', counts.dropped],
    ['users who never joined', counts.neverJoined],
    ['users who did not come back after the storm', counts.stormDropped - counts.stormBack],
    ['rooms that could not be read back', counts.failedChecks],
  ]
  return faults.filter(([, count]) => count > 0).map(([what, count]) => `${what}: ${count}`)
}

/** The limit is on edit delivery. Where there is none to time, it falls on the nearest thing that there is. */
function slowness(latency: Latencies, maxP99Ms: number | null): string[] {
  const measure = (['edit', 'saved', 'join'] as const).find((name) => latency[name])
  const p99 = measure && latency[measure]?.p99
  if (maxP99Ms === null || p99 === undefined || p99 <= maxP99Ms) return []
  return [`the ${measure} p99 is ${p99} ms, past the limit of ${maxP99Ms} ms`]
}

function warningsOf(run: Run): string[] {
  return [
    run.bottleneck &&
      `the load test was itself a bottleneck: ${run.bottleneck}; give it more workers, cores or machines`,
    run.roomsLeft && `rooms under ${roomPrefix(run)} that could not be deleted: ${run.roomsLeft}`,
  ].filter((warning) => warning !== null)
}

/** Merged runs prove the sum of their users only for the time that all were at full load. */
function overlapWarnings(runs: readonly Run[]): string[] {
  const fromMs = (run: Run) => run.startedAt + run.rampSeconds * 1000
  const untilMs = Math.min(...runs.map((run) => fromMs(run) + run.seconds * 1000))
  const seconds = Math.max(0, untilMs - Math.max(...runs.map(fromMs))) / 1000
  if (seconds >= Math.min(...runs.map((run) => run.seconds)) / 2) return []
  return [`the runs were at full load together for only ${Math.round(seconds)} s, so their users do not add up`]
}

export function conclude(measurements: Measurements, maxP99Ms: number | null): Result {
  const { runs, series } = measurements
  const counts = { ...noCounts(), ...sumByName(series.map((sample) => sample.counts)) }
  const latency = sumLatencies(series.map((sample) => sample.latency))
  const ofRuns = (describe: (run: Run) => string[]) =>
    runs.flatMap((run) => describe(run).map((text) => (runs.length > 1 ? `run ${run.id}: ${text}` : text)))
  const failures = [
    ...ofRuns(({ cutShort }) => (cutShort ? [`the test did not finish: ${cutShort}`] : [])),
    ...faultsIn(counts),
    ...slowness(latency, maxP99Ms),
  ]
  const cpuMs = series.reduce((sum, sample) => sum + sample.cpuMs, 0)
  const warnings = [...ofRuns(warningsOf), ...overlapWarnings(runs)]
  return { format: FORMAT, ok: failures.length === 0, failures, warnings, counts, latency, cpuMs, ...measurements }
}
