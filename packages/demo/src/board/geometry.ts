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

/** The smallest box around some shapes; there must be at least one. */
export function boundsOf(shapes: readonly Shape[]): Box {
  const min = { x: Infinity, y: Infinity }
  const max = { x: -Infinity, y: -Infinity }
  for (const shape of shapes) {
    for (const { x, y } of outlineOf(shape)) {
      min.x = Math.min(min.x, x)
      min.y = Math.min(min.y, y)
      max.x = Math.max(max.x, x)
      max.y = Math.max(max.y, y)
    }
  }
  return boxBetween(min, max)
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
    const span = boxBetween(a, b)
    const overlapsX = span.x <= box.x + box.width && box.x <= span.x + span.width
    const overlapsY = span.y <= box.y + box.height && box.y <= span.y + span.height
    if (!overlapsX || !overlapsY) return false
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
