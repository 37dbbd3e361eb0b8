import { type ReactNode, use } from 'react'
import { LiveContext } from '../data/live.ts'
import { ago, NO_VALUE } from '../format.ts'

/** Counts from the catalog's clock, since the browser's may be wrong. A time of 0 means never. */
export function Ago({ at }: { at: number }): ReactNode {
  const now = use(LiveContext).pulse?.at ?? Date.now()
  if (at === 0) return NO_VALUE
  const date = new Date(at)
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {ago(now - at)}
    </time>
  )
}
