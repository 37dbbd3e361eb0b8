import { type ReactNode, use } from 'react'
import type { RoomHistory, RoomView } from '../../shared/api.ts'
import { withQuery } from '../data/api.ts'
import { LiveContext } from '../data/live.ts'
import { usePoll } from '../data/usePoll.ts'
import { bytes, count } from '../format.ts'
import { Metric, type Sample } from '../parts/Metric.tsx'
import { HistoryFailure } from '../parts/Notice.tsx'
import { SPAN_MS, useSpan } from '../parts/SpanPicker.tsx'

export function RoomCharts({ name, room }: { name: string; room: RoomView | undefined }): ReactNode {
  const now = use(LiveContext).pulse?.at
  const span = useSpan()
  const { data = [], error } = usePoll<RoomHistory>(withQuery('room/history', { name, span }), 5000)

  function samples(field: 'connections' | 'sizeBytes'): Sample[] {
    if (!room || now === undefined) return []
    // A point from before the span still holds at its start.
    const past = data
      .filter(({ at }) => at < now)
      .map((point): Sample => [Math.max(point.at, now - SPAN_MS[span]), point[field]])
    return [...past, [now, room[field]]]
  }

  return (
    <>
      <HistoryFailure error={error} />
      <div className="metrics">
        <Metric label="Connections" value={room?.connections} samples={samples('connections')} format={count} stepped />
        <Metric label="Size" value={room?.sizeBytes} samples={samples('sizeBytes')} format={bytes} stepped />
      </div>
    </>
  )
}
