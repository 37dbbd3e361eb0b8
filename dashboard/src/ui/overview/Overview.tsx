import { type ReactNode, use } from 'react'
import type { History, Summary, Totals } from '../../shared/api.ts'
import { withQuery } from '../data/api.ts'
import { LiveContext } from '../data/live.ts'
import { usePoll } from '../data/usePoll.ts'
import { bytes, count, duration } from '../format.ts'
import { Metric, type Sample } from '../parts/Metric.tsx'
import { HistoryFailure } from '../parts/Notice.tsx'
import { Page } from '../parts/Page.tsx'
import { SpanPicker, useSpan } from '../parts/SpanPicker.tsx'
import { ActiveRooms } from './ActiveRooms.tsx'
import { Servers } from './Servers.tsx'

const METRICS: Array<{ field: keyof Totals; label: string; hint?: string; format(value: number): string }> = [
  { field: 'connections', label: 'Connections', format: count },
  { field: 'editsPerSecond', label: 'Edits a second', format: count },
  { field: 'savedMs', label: 'Time to saved', hint: 'p99, slowest server', format: duration },
  { field: 'activeRooms', label: 'Active rooms', format: count },
  { field: 'storedRooms', label: 'Stored rooms', format: count },
  { field: 'storedBytes', label: 'Stored bytes', format: bytes },
]

export function Overview(): ReactNode {
  const { pulse } = use(LiveContext)
  const history = usePoll<History>(withQuery('history', { span: useSpan() }), 10_000)
  return (
    <Page title="Overview" tools={<SpanPicker />}>
      <HistoryFailure error={history.error} />
      <div className="metrics">
        {METRICS.map(({ field, ...metric }) => (
          <Metric
            key={field}
            {...metric}
            value={pulse?.totals[field]}
            samples={samplesOf(field, history.data, pulse)}
          />
        ))}
      </div>
      <div className="columns">
        <Servers servers={pulse?.servers} />
        <ActiveRooms pulse={pulse} />
      </div>
    </Page>
  )
}

/** The history up to the present, broken where no server ran. */
function samplesOf(field: keyof Totals, history: History | undefined, pulse: Summary | undefined): Sample[] {
  if (!history) return []
  const points = pulse ? [...history.points, { ...pulse.totals, at: pulse.at }] : history.points
  const samples: Sample[] = []
  for (const point of points) {
    const before = samples.at(-1)?.[0] ?? point.at - 1
    if (point.at <= before) continue
    // The newest point is up to a step and a poll behind the pulse, which is no gap.
    if (point.at - before > 2 * history.stepMs + 15_000) samples.push([before + history.stepMs, null])
    samples.push([point.at, point[field]])
  }
  return samples
}
