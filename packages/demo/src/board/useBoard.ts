import { SharedMap, SymphonyError, type User } from '@symphony/client'
import { useCallback, useEffect } from 'react'
import { hooks, useCanEdit } from '../room.ts'
import { isRecord } from '../untrusted.ts'
import { activityOf, type Peer, type Presence, parsePresence } from './presence.ts'
import { byLayer, type Color, type Move, parseShape, type Shape, toStored } from './shape.ts'

/** The shared side of the whiteboard. Each edit is one update and one undo step. */
export type Board = {
  shapes: readonly Shape[]
  peers: readonly Peer[]
  /** False for a reader, and once the room has closed. The edits below then do nothing. */
  canEdit: boolean
  canUndo: boolean
  canRedo: boolean
  undo(): void
  redo(): void
  add(shape: Shape): void
  move(moves: readonly Move[]): void
  paint(ids: readonly string[], color: Color): void
  remove(ids: readonly string[]): void
  updatePresence(patch: Partial<Presence>): void
}

/**
 * The document is one map, `shapes`, from ids to nested maps. Their fields merge one by one, so one person can move a
 * shape while another colours it, and a move does not send a line's points again.
 */
export function useBoard(): Board {
  const room = hooks.useRoom()
  const history = hooks.useHistory()
  const shapes = hooks.useShared(readShapes)
  const peers = hooks.useOthers(readPeers)
  const canEdit = useCanEdit()

  const updatePresence = useCallback(
    (patch: Partial<Presence>) => {
      // The room may be left before the board is unmounted, and would then throw.
      if (room.status === 'closed') return
      try {
        room.updatePresence(patch)
      } catch (error) {
        if (!(error instanceof SymphonyError && error.code === 'presence_too_large')) throw error
        // On a server with a low limit, others miss the preview and still get the result.
        room.updatePresence(activityOf(null, []))
      }
    },
    [room],
  )

  // The user stays in the room when the board is unmounted, and must leave no cursor, draft or selection on it.
  useEffect(() => () => updatePresence({ cursor: null, ...activityOf(null, []) }), [updatePresence])

  function ifEditable<Args extends unknown[]>(edit: (...args: Args) => unknown): (...args: Args) => void {
    return (...args) => void (canEdit && edit(...args))
  }

  const add = hooks.useMutation(({ shared }, shape: Shape) => {
    shared.shapes.set(shape.id, room.newNestedMap(toStored(shape)))
  })
  const move = hooks.useMutation(({ shared }, moves: readonly Move[]) => {
    const byId = new Map(shapes.map((shape) => [shape.id, shape]))
    for (const { id, x, y } of moves) {
      const before = byId.get(id)
      // An older shape keeps its `x` and `y`, so it still has a place when its first move is undone.
      if (before?.x !== x || before.y !== y) change(shared.shapes.get(id), 'position', { x, y })
    }
  })
  const paint = hooks.useMutation(({ shared }, ids: readonly string[], color: Color) => {
    for (const id of ids) change(shared.shapes.get(id), 'color', color)
  })
  const remove = hooks.useMutation(({ shared }, ids: readonly string[]) => {
    for (const id of ids) shared.shapes.delete(id)
  })

  return {
    shapes,
    peers,
    updatePresence,
    canEdit,
    canUndo: hooks.useCanUndo() && canEdit,
    canRedo: hooks.useCanRedo() && canEdit,
    undo: ifEditable(() => history.undo()),
    redo: ifEditable(() => history.redo()),
    add: ifEditable(add),
    move: ifEditable(move),
    paint: ifEditable(paint),
    remove: ifEditable(remove),
  }
}

function change(entry: unknown, field: string, value: unknown): void {
  if (entry instanceof SharedMap && entry.get(field) !== value) entry.set(field, value)
}

function readPeers(others: readonly User<unknown>[]): Peer[] {
  return others.map(({ clientId, presence }) => ({ clientId, ...parsePresence(presence) }))
}

/** An entry that has not changed is the same object, so its shape is neither checked nor rendered anew. */
const parsed = new WeakMap<object, Shape | null>()

function readShapes({ shapes }: { shapes: Readonly<Record<string, unknown>> }): Shape[] {
  return Object.entries(shapes)
    .flatMap(([id, entry]) => {
      if (!isRecord(entry)) return []
      if (!parsed.has(entry)) parsed.set(entry, parseShape(id, entry))
      return parsed.get(entry) ?? []
    })
    .sort(byLayer)
}
