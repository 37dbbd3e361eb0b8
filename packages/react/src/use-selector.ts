import { equalityDeep } from 'lib0/function'
import { useEffect, useMemo, useRef, useSyncExternalStore } from 'react'

/** Says whether two selections are the same, in which case the component keeps the first and does not render. */
export type IsEqual<T> = (before: T, after: T) => boolean

/** A value that is replaced whenever it changes. Both functions are stable. */
export interface Source<Value> {
  get(): Value
  subscribe(notify: () => void): () => void
}

export function useSource<Value>(source: Source<Value>): Value {
  return useSyncExternalStore(source.subscribe, source.get)
}

/** Comparing by content is cheap here, since it stops at each part that the two selections share. */
export function useSelector<Value, T>(
  source: Source<Value>,
  select: (value: Value) => T = whole as (value: Value) => T,
  isEqual: IsEqual<T> = equalityDeep,
): T {
  // Outlives an inline selector, so that an equal selection keeps its identity from render to render.
  const committed = useRef<{ selection: T } | null>(null)
  const get = useMemo(() => {
    let last: { value: Value; selection: T } | null = null
    return () => {
      const value = source.get()
      if (last && last.value === value) return last.selection
      const before = last ?? committed.current
      const after = select(value)
      last = { value, selection: before && isEqual(before.selection, after) ? before.selection : after }
      return last.selection
    }
  }, [source, select, isEqual])

  const selection = useSyncExternalStore(source.subscribe, get)
  useEffect(() => {
    committed.current = { selection }
  }, [selection])
  return selection
}

function whole(value: unknown): unknown {
  return value
}
