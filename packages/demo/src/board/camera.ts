import { MAX_COORDINATE } from '../untrusted.ts'
import type { Box, Point } from './shape.ts'

/**
 * The board's point at the middle of the window, and the magnification. Screen points are measured from the middle too,
 * so windows of different sizes open on the same part of the board.
 */
export type Camera = Point & { zoom: number }

export const HOME: Camera = { x: 0, y: 0, zoom: 1 }

const MIN_ZOOM = 0.1
const MAX_ZOOM = 4
/** Near enough that whatever is drawn in view has coordinates that others accept. */
const MAX_TRAVEL = MAX_COORDINATE / 4
const FIT_MARGIN_PX = { x: 48, y: 240 }

function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value))
}

function bounded({ x, y, zoom }: Camera): Camera {
  return {
    x: clamp(x, -MAX_TRAVEL, MAX_TRAVEL),
    y: clamp(y, -MAX_TRAVEL, MAX_TRAVEL),
    zoom: clamp(zoom, MIN_ZOOM, MAX_ZOOM),
  }
}

export function toBoard(camera: Camera, screen: Point): Point {
  return { x: camera.x + screen.x / camera.zoom, y: camera.y + screen.y / camera.zoom }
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

/** Shows all of a box, clear of the toolbars, and never larger than life. */
export function fit(box: Box, view: { width: number; height: number }): Camera {
  const across = (view.width - FIT_MARGIN_PX.x) / (box.width + 1)
  const down = (view.height - FIT_MARGIN_PX.y) / (box.height + 1)
  return bounded({ x: box.x + box.width / 2, y: box.y + box.height / 2, zoom: Math.min(across, down, 1) })
}
