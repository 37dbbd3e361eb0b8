import { toCoordinate } from '../untrusted.ts'
import type { Point } from './shape.ts'

/**
 * The board's point at the middle of the window, and the magnification. Screen points are measured from the middle too,
 * so windows of different sizes open on the same part of the board.
 */
export type Camera = Point & { zoom: number }

export const HOME: Camera = { x: 0, y: 0, zoom: 1 }

export const MIN_ZOOM = 0.1
const MAX_ZOOM = 4

function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value))
}

export function bounded({ x, y, zoom }: Camera): Camera {
  return { x: toCoordinate(x), y: toCoordinate(y), zoom: clamp(zoom, MIN_ZOOM, MAX_ZOOM) }
}

/** The board's point under a point of the screen, or the nearest one if that is past the board's edge. */
export function toBoard(camera: Camera, screen: Point): Point {
  return { x: toCoordinate(camera.x + screen.x / camera.zoom), y: toCoordinate(camera.y + screen.y / camera.zoom) }
}

export function toScreen(camera: Camera, point: Point): Point {
  return { x: (point.x - camera.x) * camera.zoom, y: (point.y - camera.y) * camera.zoom }
}

/** Carries the board's point under `from` to `to`, and magnifies around it: a pan, a zoom, or a pinch that is both. */
export function steer(camera: Camera, from: Point, to: Point, factor = 1): Camera {
  const held = toBoard(camera, from)
  const zoom = clamp(camera.zoom * factor, MIN_ZOOM, MAX_ZOOM)
  return bounded({ x: held.x - to.x / zoom, y: held.y - to.y / zoom, zoom })
}

export function zoomBy(camera: Camera, factor: number): Camera {
  return steer(camera, { x: 0, y: 0 }, { x: 0, y: 0 }, factor)
}
