import { SharedMap, SymphonyError } from '@symphony/client'
import { useCallback, useMemo } from 'react'
import { type DemoRoom, type Undo, useOthers, useShared, useUndo } from '../room.ts'
import { activityOf, type Peer, type Presence, parsePresence } from './presence.ts'
import { byLayer, type Color, type Move, parseShape, type Shape } from './shape.ts'

/** The shared side of the whiteboard. Each edit is one update and one undo step. */
export type Board = Undo & {
  shapes: readonly Shape[]
  peers: readonly Peer[]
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
export function useBoard(room: DemoRoom): Board {
  const map = room.newMap('shapes')
  const shapes = useShared(room, map, readShapes)
  const undo = useUndo(map)
  const others = useOthers(room)
  const peers = useMemo(
    () => others.map(({ clientId, presence }) => ({ clientId, ...parsePresence(presence) })),
    [others],
  )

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

  function change(id: string, fields: Partial<Shape>): void {
    const entry = map.get(id)
    if (!(entry instanceof SharedMap)) return
    for (const [name, value] of Object.entries(fields)) if (entry.get(name) !== value) entry.set(name, value)
  }

  return {
    ...undo,
    shapes,
    peers,
    updatePresence,
    add: ({ id, ...fields }) => map.set(id, room.newNestedMap<unknown>(fields)),
    move: (moves) =>
      room.bundle(() => {
        for (const { id, x, y } of moves) change(id, { x, y })
      }),
    paint: (ids, color) =>
      room.bundle(() => {
        for (const id of ids) change(id, { color })
      }),
    remove: (ids) =>
      room.bundle(() => {
        for (const id of ids) map.delete(id)
      }),
  }
}

const FIELDS = ['kind', 'x', 'y', 'layer', 'color', 'points', 'width', 'height']

/** An entry that has not changed gives the same shape again, which is then neither checked nor rendered anew. */
const lastRead = new WeakMap<SharedMap, { fields: Record<string, unknown>; shape: Shape | null }>()

function readShapes(map: SharedMap): Shape[] {
  return [...map].flatMap(([id, entry]) => (entry instanceof SharedMap && readShape(id, entry)) || []).sort(byLayer)
}

function readShape(id: string, entry: SharedMap): Shape | null {
  const last = lastRead.get(entry)
  if (last && FIELDS.every((name) => last.fields[name] === entry.get(name))) return last.shape
  const fields = Object.fromEntries(FIELDS.map((name) => [name, entry.get(name)]))
  const shape = parseShape(id, fields)
  lastRead.set(entry, { fields, shape })
  return shape
}
