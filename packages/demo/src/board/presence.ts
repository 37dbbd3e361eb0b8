import { type Profile, parseProfile } from '../people/profile.ts'
import { isRecord } from '../untrusted.ts'
import { thin } from './geometry.ts'
import type { Gesture } from './gesture.ts'
import { type Move, type Point, parsePoint, parseShape, type Shape } from './shape.ts'

/** What a person is doing now. */
type Activity = {
  draft: Shape | null
  /** Positions rather than an offset: it then makes no difference whether the edit or the presence arrives first. */
  moves: Move[]
  selection: string[]
}

export type Presence = Profile & Activity & { cursor: Point | null }
export type Peer = Presence & { clientId: number }

// Presence is sent whole at each change, so a long line or a large selection is previewed only in part.
const MAX_DRAFT_POINTS = 400
const MAX_PREVIEWED_SHAPES = 100

export function activityOf(gesture: Gesture | null, selection: readonly string[]): Activity {
  const shape = gesture?.type === 'draw' ? gesture.shape : null
  return {
    draft: shape?.kind === 'line' ? { ...shape, points: thin(shape.points, MAX_DRAFT_POINTS) } : shape,
    moves: gesture?.type === 'move' ? gesture.moves.slice(0, MAX_PREVIEWED_SHAPES) : [],
    selection: selection.slice(0, MAX_PREVIEWED_SHAPES),
  }
}

/** Keeps the parts of someone's presence that make sense. */
export function parsePresence(value: unknown): Presence {
  const { cursor, draft, moves, selection } = isRecord(value) ? value : ({} as Record<string, unknown>)
  return {
    ...parseProfile(value),
    cursor: parsePoint(cursor),
    draft: isRecord(draft) ? parseShape(draft.id, draft) : null,
    moves: previewed(moves).flatMap((move) => {
      const point = parsePoint(move)
      return point && isRecord(move) && typeof move.id === 'string' ? [{ id: move.id, ...point }] : []
    }),
    selection: previewed(selection).filter((id) => typeof id === 'string'),
  }
}

function previewed(value: unknown): unknown[] {
  return Array.isArray(value) ? value.slice(0, MAX_PREVIEWED_SHAPES) : []
}
