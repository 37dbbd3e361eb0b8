import { SharedMap, SymphonyError, type User } from '@symphony/client'
import { useCallback } from 'react'
import { hooks } from '../room.ts'
import { isRecord } from '../untrusted.ts'
import { activityOf, type Peer, type Presence, parsePresence } from './presence.ts'
import { byLayer, type Color, type Move, parseShape, type Shape } from './shape.ts'

/** The shared side of the whiteboard. Each edit is one update and one undo step. */
export type Board = {
  shapes: readonly Shape[]
  peers: readonly Peer[]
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

  const updatePresence = useCallback(
    (patch: Partial<Presence>) => {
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

  return {
    shapes,
    peers,
    updatePresence,
    canUndo: hooks.useCanUndo(),
    canRedo: hooks.useCanRedo(),
    undo: () => history.undo(),
    redo: () => history.redo(),
    add: hooks.useMutation(({ shared }, { id, ...fields }: Shape) => {
      shared.shapes.set(id, room.newNestedMap<unknown>(fields))
    }),
    move: hooks.useMutation(({ shared }, moves: readonly Move[]) => {
      for (const { id, x, y } of moves) change(shared.shapes.get(id), { x, y })
    }),
    paint: hooks.useMutation(({ shared }, ids: readonly string[], color: Color) => {
      for (const id of ids) change(shared.shapes.get(id), { color })
    }),
    remove: hooks.useMutation(({ shared }, ids: readonly string[]) => {
      for (const id of ids) shared.shapes.delete(id)
    }),
  }
}

function change(entry: unknown, fields: Partial<Shape>): void {
  if (!(entry instanceof SharedMap)) return
  for (const [name, value] of Object.entries(fields)) if (entry.get(name) !== value) entry.set(name, value)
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
