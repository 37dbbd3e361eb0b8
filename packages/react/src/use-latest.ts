import { useCallback, useInsertionEffect, useRef } from 'react'

/** A function that never changes, and calls the `callback` of the last committed render. */
export function useLatest<Args extends unknown[], Result>(
  callback: (...args: Args) => Result,
): (...args: Args) => Result {
  const latest = useRef(callback)
  // An insertion effect runs before all other effects, the children's too, and causes no warning on a server.
  useInsertionEffect(() => {
    latest.current = callback
  })
  return useCallback((...args) => latest.current(...args), [])
}
