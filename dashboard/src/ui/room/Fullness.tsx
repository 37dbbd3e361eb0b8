import type { ReactNode } from 'react'
import { syncPath } from '../data/api.ts'
import { usePoll } from '../data/usePoll.ts'

const NEARLY_FULL = 0.8

/** Warns once the room's document is near its limit. */
export function Fullness({ name }: { name: string }): ReactNode {
  const fullness = usePoll<{ fullness?: number }>(syncPath(name), 3000).data?.fullness ?? 0
  if (fullness < NEARLY_FULL) return null
  return (
    <p className="failure" role="alert">
      This room is {Math.floor(100 * fullness)}% full, and refuses new content at 100%. To free what its history takes,
      call <code>compactRoom</code> from your backend.
    </p>
  )
}
