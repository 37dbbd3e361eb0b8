import type { SymphonyClient } from '@symphony/client'
import { useEffect, useState } from 'react'

/**
 * Whether the browser keeps an offline copy of the room. Storage can refuse before the provider has mounted its
 * children, so this listens from outside it. Entering is counted, and both share one room.
 */
export function useIsKept(client: SymphonyClient, id: string): boolean {
  const [isKept, setKept] = useState(true)
  useEffect(() => {
    const stop = client.enter(id).subscribe('error', ({ code }) => code === 'offline_failed' && setKept(false))
    return () => {
      stop()
      client.leave(id)
    }
  }, [client, id])
  return isKept
}
