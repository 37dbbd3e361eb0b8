import type { Box, Figure, Point, Shape } from './shape.ts'

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y)
}

export function boxBetween(a: Point, b: Point): Box {
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) }
}

export function grow({ x, y, width, height }: Box, margin: number): Box {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin }
}

export function contains(box: Box, { x, y }: Point): boolean {
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height
}

export function encloses(outer: Box, inner: Box): boolean {
  return cornersOf(inner).every((corner) => contains(outer, corner))
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
}

export function centerOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 }
}

/** The smallest box around two others. */
export function union(a: Box, b: Box): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)]
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  }
}

/** The smallest box around some shapes; there must be at least one. */
export function boundsOf(shapes: readonly Shape[]): Box {
  return shapes.map(boxAround).reduce(union)
}

/** Every move of the camera asks for each shape's box, and a shape that changes is a new object. */
const boxes = new WeakMap<Shape, Box>()

function boxAround(shape: Shape): Box {
  const box =
    boxes.get(shape) ??
    outlineOf(shape)
      .map((point) => boxBetween(point, point))
      .reduce(union)
  boxes.set(shape, box)
  return box
}

/** The first point of a shape's outline. */
export function startOf(shape: Shape): Point {
  const { x, y } = outlineOf(shape)[0] ?? shape
  return { x, y }
}

/** The shape under a point. An outline wins over an inside, so that a large figure hides nothing beneath it. */
export function shapeAt(shapes: readonly Shape[], point: Point, reach: number): Shape | undefined {
  return (
    shapes.findLast((shape) => someSegment(shape, (a, b) => distanceToSegment(point, a, b) <= reach)) ??
    shapes.findLast((shape) => shape.kind !== 'line' && isInside(shape, point))
  )
}

/** Whether any of a shape's outline lies in a box. */
export function touches(shape: Shape, box: Box): boolean {
  return someSegment(shape, (a, b) => {
    if (!overlaps(boxBetween(a, b), box)) return false
    const sides = cornersOf(box).map(({ x, y }) => (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x))
    return Math.min(...sides) <= 0 && Math.max(...sides) >= 0
  })
}

/** At most `limit` of a line's points, evenly chosen, with both ends among them. */
export function thin(points: number[], limit: number): number[] {
  const count = points.length / 2
  if (count <= limit) return points
  return Array.from({ length: limit }, (_, index) => {
    const at = 2 * Math.round((index * (count - 1)) / (limit - 1))
    return points.slice(at, at + 2)
  }).flat()
}

export function toPoints(flat: readonly number[], origin: Point = { x: 0, y: 0 }): Point[] {
  return Array.from({ length: flat.length / 2 }, (_, index) => ({
    x: origin.x + (flat[2 * index] ?? 0),
    y: origin.y + (flat[2 * index + 1] ?? 0),
  }))
}

const ELLIPSE_SEGMENTS = 48

function outlineOf(shape: Shape): Point[] {
  if (shape.kind === 'line') return toPoints(shape.points, shape)
  if (shape.kind === 'rectangle') return [...cornersOf(shape), shape]
  return Array.from({ length: ELLIPSE_SEGMENTS + 1 }, (_, index) => {
    const angle = (2 * Math.PI * index) / ELLIPSE_SEGMENTS
    return {
      x: shape.x + (shape.width * (1 + Math.cos(angle))) / 2,
      y: shape.y + (shape.height * (1 + Math.sin(angle))) / 2,
    }
  })
}

function cornersOf({ x, y, width, height }: Box): Point[] {
  return [
    { x, y },
    { x: x + width, y },
    { x: x + width, y: y + height },
    { x, y: y + height },
  ]
}

function someSegment(shape: Shape, test: (a: Point, b: Point) => boolean): boolean {
  return outlineOf(shape).some((point, index, outline) => test(outline[index - 1] ?? point, point))
}

function distanceToSegment(point: Point, a: Point, b: Point): number {
  const dx = b.x - a.x
  const dy = b.y - a.y
  const along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy || 1)
  const clamped = Math.min(1, Math.max(0, along))
  return distance(point, { x: a.x + clamped * dx, y: a.y + clamped * dy })
}

function isInside(figure: Figure, point: Point): boolean {
  if (figure.kind === 'rectangle') return contains(figure, point)
  const x = (2 * (point.x - figure.x)) / figure.width - 1
  const y = (2 * (point.y - figure.y)) / figure.height - 1
  return Math.hypot(x, y) <= 1
}
