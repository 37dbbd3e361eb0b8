import type { Counts, Measure, Result, Sample } from '../results/result.ts'
import { LABELS } from './summary.ts'

type Values = (number | null)[]

export interface Charts {
  /** Since the first run began. */
  seconds: number[]
  charts: { title: string; unit: string; lines: { label: string; values: Values }[] }[]
}

/** What the page draws. A chart with nothing to show is left out. */
export function chartsOf({ series, runs, stepSeconds }: Result): Charts {
  const startedAt = Math.min(...runs.map((run) => run.startedAt))
  const line = (label: string, value: (sample: Sample) => number | undefined) => ({
    label,
    values: series.map((sample) => value(sample) ?? null),
  })
  const rate = (label: string, name: keyof Counts) => line(label, ({ counts }) => (counts[name] ?? 0) / stepSeconds)
  const latency = (measure: Measure, title = LABELS[measure]) => ({
    title,
    unit: 'ms',
    lines: (['p50', 'p99', 'max'] as const).map((name) => line(name, (sample) => sample.latency[measure]?.[name])),
  })
  const charts = [
    { title: 'Connected users', unit: '', lines: [line('users', (sample) => sample.users)] },
    {
      title: 'Throughput',
      unit: 'a second',
      lines: [rate('edits made', 'edits'), rate('edits delivered', 'delivered'), rate('presence sent', 'presence')],
    },
    ...(['edit', 'saved', 'presence', 'join', 'rejoin'] as const).map((measure) => latency(measure)),
    latency('bystander', 'Delivery in the bystanders’ room'),
    { title: 'Errors', unit: 'a second', lines: [line('errors', (sample) => sample.errors / stepSeconds)] },
    latency('lag'),
    { title: 'Load test’s busiest worker', unit: '%', lines: [line('busy', (sample) => sample.busy * 100)] },
  ]
  return {
    seconds: series.map(({ at }) => Math.round((at - startedAt) / 1000)),
    charts: charts.filter(({ lines }) => lines.some(({ values }) => values.some(Boolean))),
  }
}
