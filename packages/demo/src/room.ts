// All that ties React to a room. Pages build on these hooks, and subscribe to nothing themselves.
import type { History, Room, SaveStatus, SharedType, Status, User } from '@symphony/client'
import { useCallback, useEffect, useMemo, useState, useSyncExternalStore } from 'react'

/** Presence is whatever others chose to send, so each page checks it before use. */
export type DemoRoom = Room<Record<string, unknown>>

/** How this page stands with the server. */
export type Link = { status: Status; saveStatus: SaveStatus; isLoaded: boolean; error: string | null }

export function useLink(room: DemoRoom): Link {
  const status = useTopic(room, 'status', () => room.status)
  const saveStatus = useTopic(room, 'saveStatus', () => room.saveStatus)
  const [isLoaded, setLoaded] = useState(false)
  const [error, setError] = useState<string | null>(null)

  useEffect(() => {
    const report = ({ message }: Error) => setError(message)
    room.loaded().then(() => setLoaded(true), report)
    return room.subscribe('error', report)
  }, [room])

  return { status, saveStatus, isLoaded, error }
}

export function useOthers(room: DemoRoom): readonly User<unknown>[] {
  return useTopic(room, 'others', () => room.getOthers())
}

/** What `read` makes of a shared type, made again after each change to it. `read` must be a stable function. */
export function useShared<Type extends SharedType, Value>(
  room: DemoRoom,
  type: Type,
  read: (type: Type) => Value,
): Value {
  const store = useMemo(() => {
    let cache: { value: Value } | null = null
    return {
      subscribe(notify: () => void) {
        // It may have changed between the render and now.
        cache = null
        return room.subscribe(type, () => {
          cache = null
          notify()
        })
      },
      get() {
        cache ??= { value: read(type) }
        return cache.value
      },
    }
  }, [room, type, read])
  return useSyncExternalStore(store.subscribe, store.get)
}

export type Undo = { canUndo: boolean; canRedo: boolean; undo(): void; redo(): void }

/** Undo and redo of this user's edits to a shared type. */
export function useUndo(type: SharedType): Undo {
  const [history, setHistory] = useState<History>()
  const [state, setState] = useState({ canUndo: false, canRedo: false })

  useEffect(() => {
    const history = type.newHistory()
    history.subscribe(setState)
    setHistory(history)
    return () => history.destroy()
  }, [type])

  return { ...state, undo: () => history?.undo(), redo: () => history?.redo() }
}

function useTopic<Value>(room: DemoRoom, topic: 'status' | 'saveStatus' | 'others', get: () => Value): Value {
  const subscribe = useCallback((notify: () => void) => room.subscribe(topic, notify), [room, topic])
  return useSyncExternalStore(subscribe, get)
}
