import { sumLatencies } from './latency.ts'
import { type Measurements, type Sample, sumByName } from './result.ts'

type Part = Omit<Sample, 'at'>

/** One sample from those that several workers or machines took over the same time. */
export function sumSamples(at: number, parts: readonly Part[]): Sample {
  const sum = (name: 'users' | 'errors' | 'cpuMs') => parts.reduce((total, part) => total + part[name], 0)
  return {
    at,
    users: sum('users'),
    counts: sumByName(parts.map((part) => part.counts)),
    errors: sum('errors'),
    cpuMs: sum('cpuMs'),
    busy: Math.max(...parts.map((part) => part.busy)),
    latency: sumLatencies(parts.map((part) => part.latency)),
  }
}

/** Lines series up by their machines' wall clocks, in steps as long as the longest of theirs. */
export function mergeSeries(all: readonly Measurements[]): Pick<Measurements, 'series' | 'stepSeconds'> {
  const stepSeconds = Math.max(...all.map((one) => one.stepSeconds))
  const stepMs = stepSeconds * 1000
  const firstAt = Math.min(...all.flatMap(({ series }) => series[0]?.at ?? []))
  const stepOf = ({ at }: Sample) => Math.round((at - firstAt) / stepMs)
  const steps = new Map<number, Part[]>()
  for (const { series } of all) {
    series.forEach((sample, index) => {
      const step = stepOf(sample)
      const next = series[index + 1]
      // Of one series' samples in a step, only the last says who is connected.
      const users = next && stepOf(next) === step ? 0 : sample.users
      steps.set(step, [...(steps.get(step) ?? []), { ...sample, users }])
    })
  }
  const inOrder = [...steps].sort(([a], [b]) => a - b)
  return { stepSeconds, series: inOrder.map(([step, parts]) => sumSamples(firstAt + step * stepMs, parts)) }
}
