import { toCoordinate } from '../untrusted.ts'
import { boxBetween, distance, thin, touches } from './geometry.ts'
import { type Box, type Color, MAX_LINE_POINTS, type Move, newShapeId, type Point, type Shape } from './shape.ts'

export type Tool = 'select' | 'pan' | Shape['kind']

/**
 * What a pressed pointer, or a drawing by keys, is doing. Others watch a gesture through presence, and the document
 * changes only when it ends: a drag of any length is one update and one undo step.
 */
export type Gesture =
  | { type: 'draw'; from: Point; shape: Shape }
  | { type: 'move'; from: Point; origins: readonly Move[]; moves: readonly Move[] }
  | { type: 'marquee'; from: Point; box: Box; kept: readonly string[] }

/** A pointer that travels less than this has clicked, not dragged. */
const SLOP_PX = 3
const MIN_STEP_PX = 1.5

function round(value: number): number {
  return Math.round(value * 10) / 10
}

export function startDrawing(kind: Shape['kind'], color: Color, layer: number, from: Point): Gesture {
  const placed = { id: newShapeId(), color, layer, x: round(from.x), y: round(from.y) }
  const shape: Shape = kind === 'line' ? { ...placed, kind, points: [0, 0] } : { ...placed, kind, width: 0, height: 0 }
  return { type: 'draw', from, shape }
}

/** The gesture after its pointer has reached `to`. With `even`, a figure is a square or a circle. */
export function advance(gesture: Gesture, to: Point, zoom: number, even: boolean): Gesture {
  const { from } = gesture
  const dx = to.x - from.x
  const dy = to.y - from.y
  if (gesture.type === 'marquee') return { ...gesture, box: boxBetween(from, to) }
  if (gesture.type === 'move') {
    if (gesture.moves.length === 0 && distance(from, to) * zoom < SLOP_PX) return gesture
    return { ...gesture, moves: shift(gesture.origins, { x: dx, y: dy }) }
  }

  const { shape } = gesture
  if (shape.kind === 'line') {
    const [x = 0, y = 0] = shape.points.slice(-2)
    if (distance({ x, y }, { x: dx, y: dy }) * zoom < MIN_STEP_PX) return gesture
    const isFull = shape.points.length >= 2 * MAX_LINE_POINTS
    const earlier = isFull ? thin(shape.points, MAX_LINE_POINTS / 2) : shape.points
    return { ...gesture, shape: { ...shape, points: [...earlier, round(dx), round(dy)] } }
  }
  const side = Math.max(Math.abs(dx), Math.abs(dy))
  const corner = even ? { x: from.x + (dx < 0 ? -side : side), y: from.y + (dy < 0 ? -side : side) } : to
  const { x, y, width, height } = boxBetween(from, corner)
  return { ...gesture, shape: { ...shape, x: round(x), y: round(y), width: round(width), height: round(height) } }
}

export function shift(origins: readonly Move[], by: Point): Move[] {
  return origins.map(({ id, x, y }) => ({ id, x: toCoordinate(round(x + by.x)), y: toCoordinate(round(y + by.y)) }))
}

/** A click with the pen leaves a dot; with a figure's tool it leaves nothing. */
export function isWorthKeeping(shape: Shape, zoom: number): boolean {
  return shape.kind === 'line' || Math.min(shape.width, shape.height) * zoom >= SLOP_PX
}

export function caughtBy(marquee: Gesture & { type: 'marquee' }, shapes: readonly Shape[]): string[] {
  const caught = shapes.filter((shape) => touches(shape, marquee.box)).map(({ id }) => id)
  return [...new Set([...marquee.kept, ...caught])]
}
