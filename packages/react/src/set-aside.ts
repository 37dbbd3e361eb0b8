import type { Room, SetAsideCopy, SymphonyClient } from '@symphony/client'
import { useEffect, useState } from 'react'

/** Edits to a room that rejects them go into its copy, which is read again after a pause in them. */
const READ_AFTER_EDIT_MS = 300
const NONE: readonly SetAsideCopy[] = []

/** Reads a room's copies that are set aside, and again at each `onChange`, `discard` and return to the window. */
export function useCopies(
  client: SymphonyClient,
  room: Pick<Room, 'doc' | 'saveStatus' | 'getRoomId'>,
  onChange: (read: () => void) => () => void,
): readonly SetAsideCopy[] {
  const [copies, setCopies] = useState(NONE)
  useEffect(() => {
    let latest = 0
    async function read(): Promise<void> {
      const call = ++latest
      const found = await client.getSetAsideCopies(room.getRoomId())
      if (call !== latest) return
      setCopies(
        found.length === 0 ? NONE : found.map((copy) => ({ ...copy, discard: () => copy.discard().then(read) })),
      )
    }
    let timer: ReturnType<typeof setTimeout> | undefined
    const edited = (_update: unknown, _origin: unknown, _doc: unknown, { local }: { local: boolean }) => {
      if (!local || room.saveStatus !== 'rejected') return
      clearTimeout(timer)
      timer = setTimeout(read, READ_AFTER_EDIT_MS)
    }
    room.doc.on('update', edited)
    const stop = onChange(read)
    globalThis.addEventListener?.('focus', read)
    read()
    return () => {
      latest++
      stop()
      clearTimeout(timer)
      room.doc.off('update', edited)
      globalThis.removeEventListener?.('focus', read)
    }
  }, [client, room, onChange])
  return copies
}
