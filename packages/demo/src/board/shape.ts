import { isCoordinate, isRecord, MAX_COORDINATE, oneOf } from '../untrusted.ts'

/** Stored by name, so that the light and the dark theme can each choose a shade. */
export const COLORS = ['ink', 'red', 'orange', 'green', 'blue', 'violet'] as const
export type Color = (typeof COLORS)[number]

export const MAX_LINE_POINTS = 4000
/** Ids travel in presence too, where space is short. */
const MAX_ID_LENGTH = 64

export type Point = { x: number; y: number }
export type Size = { width: number; height: number }
export type Box = Point & Size

/** Shapes are painted in the order of `layer`, then of `id`, which is the same for everyone. */
type Placed = Point & { id: string; layer: number; color: Color }

/** `points` holds x, y, x, y… relative to the line's own position, so a move leaves them as they are. */
export type Line = Placed & { kind: 'line'; points: number[] }
export type Figure = Placed & Box & { kind: 'rectangle' | 'ellipse' }
export type Shape = Line | Figure

/** Where a shape is being, or has been, moved to. */
export type Move = Point & { id: string }

/**
 * A shape's fields in the document. Fields merge one by one, so the position is a single one: with `x` and `y` apart,
 * two people's moves could merge into a place that neither chose.
 */
export function toStored({ id: _id, x, y, ...fields }: Shape): Record<string, unknown> {
  return { ...fields, position: { x, y } }
}

/**
 * The shape that a value describes, or null if it cannot be drawn. Without a `position`, it reads the fields `x` and `y`,
 * which drafts have, and so do the shapes of older boards.
 */
export function parseShape(id: unknown, value: unknown): Shape | null {
  if (typeof id !== 'string' || id.length > MAX_ID_LENGTH || !isRecord(value)) return null
  const { kind, layer, points, width, height } = value
  const position = parsePoint(value.position) ?? parsePoint(value)
  if (!position) return null
  const placed = { id, ...position, layer: isCoordinate(layer) ? layer : 0, color: oneOf(COLORS, value.color) ?? 'ink' }
  if (kind === 'line') return isPoints(points) ? { ...placed, kind, points } : null
  if (kind !== 'rectangle' && kind !== 'ellipse') return null
  if (!isCoordinate(width) || !isCoordinate(height) || width < 0 || height < 0) return null
  return { ...placed, kind, width, height }
}

export function parsePoint(value: unknown): Point | null {
  return isRecord(value) && isCoordinate(value.x) && isCoordinate(value.y) ? { x: value.x, y: value.y } : null
}

function isPoints(value: unknown): value is number[] {
  if (!Array.isArray(value) || value.length === 0 || value.length > MAX_LINE_POINTS * 2) return false
  return value.length % 2 === 0 && value.every(isCoordinate)
}

/** What a screen reader calls a shape. */
export function nameOf({ color, kind }: Shape): string {
  return `${color} ${kind}`
}

export function countOf({ length }: readonly unknown[]): string {
  return length === 1 ? '1 shape' : `${length} shapes`
}

export function byLayer(a: Shape, b: Shape): number {
  return a.layer - b.layer || (a.id < b.id ? -1 : 1)
}

/** The layer for a new shape, given all the others in their order. */
export function layerAbove(shapes: readonly Shape[]): number {
  return Math.min((shapes.at(-1)?.layer ?? 0) + 1, MAX_COORDINATE)
}

export function withMoves(shapes: readonly Shape[], moves: readonly Move[]): readonly Shape[] {
  if (moves.length === 0) return shapes
  const targets = new Map(moves.map((move) => [move.id, move]))
  return shapes.map((shape) => (targets.has(shape.id) ? { ...shape, ...targets.get(shape.id) } : shape))
}

/** `crypto.randomUUID` is missing on plain HTTP, as when a phone opens the page over the local network. */
export function newShapeId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join('-')
}
