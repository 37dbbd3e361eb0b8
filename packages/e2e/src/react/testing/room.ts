import type { Room, SharedMap } from '@symphony/client'
import { createRoomHooks } from '@symphony/react'

export type Presence = { name?: string; x?: number }

export const {
  RoomProvider,
  useRoom,
  useShared,
  useIsLoaded,
  useMutation,
  useHistory,
  useCanUndo,
  useCanRedo,
  useOthers,
  useOther,
  usePresence,
  useUpdatePresence,
  useBroadcast,
  useEventListener,
  useStatus,
  useSaveStatus,
  useClosedBy,
  useErrorListener,
  useSetAsideCopies,
} = createRoomHooks((room: Room<Presence, string>) => ({ shapes: room.newMap<SharedMap<number>>('shapes') }))
