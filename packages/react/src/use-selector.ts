import { equalityDeep } from 'lib0/function'
import { useSyncExternalStore } from 'react'
import { useSyncExternalStoreWithSelector } from 'use-sync-external-store/with-selector'

/** Says whether two selections are the same, in which case the component keeps the first and does not render. */
export type IsEqual<T> = (before: T, after: T) => boolean

/** An external store for React: an immutable value, and notice of when it is replaced. Its functions are stable. */
export class Source<Value> {
  readonly get: () => Value
  readonly #listeners = new Set<() => void>()

  constructor(get: () => Value) {
    this.get = get
  }

  readonly subscribe = (notify: () => void): (() => void) => {
    this.#listeners.add(notify)
    return () => void this.#listeners.delete(notify)
  }

  readonly notify = (): void => {
    for (const listener of this.#listeners) listener()
  }
}

export function useSource<Value>(source: Source<Value>): Value {
  return useSyncExternalStore(source.subscribe, source.get)
}

/** Selects from a source. Selections are compared by content by default, which stops at each part they share. */
export function useSelector<Value, T>(
  source: Source<Value>,
  select: (value: Value) => T = whole as (value: Value) => T,
  isEqual: IsEqual<T> = equalityDeep,
): T {
  return useSyncExternalStoreWithSelector(source.subscribe, source.get, null, select, isEqual)
}

function whole(value: unknown): unknown {
  return value
}
