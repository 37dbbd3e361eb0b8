import type { SetAsideCopy, SymphonyClient } from '@symphony/client'
import { useEffect, useState } from 'react'

const NONE: readonly SetAsideCopy[] = []

/** Reads a room's copies that are set aside, and again at each `onChange`, `discard` and return to the window. */
export function useCopies(
  client: SymphonyClient,
  id: string,
  onChange: (read: () => void) => () => void,
): readonly SetAsideCopy[] {
  const [copies, setCopies] = useState(NONE)
  useEffect(() => {
    let latest = 0
    async function read(): Promise<void> {
      const call = ++latest
      // The room itself reports storage that fails.
      const found = await client.getSetAsideCopies(id).catch(() => NONE)
      if (call !== latest) return
      setCopies(
        found.length === 0 ? NONE : found.map((copy) => ({ ...copy, discard: () => copy.discard().then(read) })),
      )
    }
    const stop = onChange(read)
    globalThis.addEventListener?.('focus', read)
    read()
    return () => {
      latest++
      stop()
      globalThis.removeEventListener?.('focus', read)
    }
  }, [client, id, onChange])
  return copies
}
