import type { Room, SharedMap } from '@symphony/client'
import { createRoomHooks, type RoomHooks } from '@symphony/react'

/** Anyone can write anything to their presence and to the document, so each page checks what it reads. */
type Presence = Record<string, unknown>
type Shared = { shapes: SharedMap<unknown> }

/** The text is not declared here: Tiptap binds to `room.doc` by itself, and has its own undo. */
export const hooks: RoomHooks<Shared, Presence> = createRoomHooks((room: Room<Presence>) => ({
  shapes: room.newMap<unknown>('shapes'),
}))

/** False for a reader, and once the room has closed. */
export function useCanEdit(): boolean {
  const isClosed = hooks.useStatus() === 'closed'
  return hooks.useSelf(({ access }) => access !== 'read') && !isClosed
}
