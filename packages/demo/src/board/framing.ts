// Chooses where the camera looks so that shapes are in view.
import { bounded, type Camera, MIN_ZOOM } from './camera.ts'
import { boundsOf, centerOf, encloses, overlaps, startOf, touches, union } from './geometry.ts'
import type { Box, Shape, Size } from './shape.ts'

/** Shapes that one view can show together. */
type Group = { box: Box; shapes: [Shape, ...Shape[]] }

/** What the bars at the top and the bottom may cover. */
const BARS_PX = 272
const SIDES_PX = 48

/** The middle of a window, which no toolbar covers. */
export function clearPartOf({ width, height }: Size): Size {
  return { width: width - SIDES_PX, height: Math.max(height - BARS_PX, height / 3) }
}

function boxSeenBy({ x, y, zoom }: Camera, view: Size): Box {
  const [width, height] = [view.width / zoom, view.height / zoom]
  return { x: x - width / 2, y: y - height / 2, width, height }
}

export function showsAny(camera: Camera, shapes: readonly Shape[], view: Size): boolean {
  const seen = boxSeenBy(camera, view)
  return shapes.some((shape) => overlaps(seen, boundsOf([shape])) && touches(shape, seen))
}

export function showsAll(camera: Camera, shapes: readonly Shape[], view: Size): boolean {
  return encloses(boxSeenBy(camera, view), boundsOf(shapes))
}

/**
 * Cameras that between them show all the shapes, the one with the most shapes first. There are several when the shapes
 * lie too far apart to be seen together at `minZoom`: the middle of them all would then be an empty place.
 */
export function overviews(shapes: readonly Shape[], view: Size, minZoom: number = MIN_ZOOM): Camera[] {
  const groups: Group[] = []
  for (const shape of shapes) {
    const box = boundsOf([shape])
    const group = groups.find((group) => zoomToFit(union(group.box, box), view) >= minZoom)
    if (group) {
      group.box = union(group.box, box)
      group.shapes.push(shape)
    } else groups.push({ box, shapes: [shape] })
  }
  return groups.sort((a, b) => b.shapes.length - a.shapes.length).map((group) => fit(group, view))
}

/** Shows a group whole, and never larger than life. Of a shape that is too large for that, it shows some outline. */
function fit({ box, shapes }: Group, view: Size): Camera {
  const zoom = Math.min(zoomToFit(box, view), 1)
  return bounded({ ...(zoom >= MIN_ZOOM ? centerOf(box) : startOf(shapes[0])), zoom })
}

function zoomToFit(box: Box, view: Size): number {
  return Math.min(view.width / (box.width + 1), view.height / (box.height + 1))
}

/** Moves the camera as little as it takes to show a box. If the box is larger than the view, it fills the view. */
export function reveal(camera: Camera, box: Box, view: Size): Camera {
  const seen = boxSeenBy(camera, view)
  const shortest = (toStart: number, toEnd: number) => (toStart * toEnd <= 0 ? 0 : nearerZero(toStart, toEnd))
  return bounded({
    x: camera.x + shortest(box.x - seen.x, box.x + box.width - seen.x - seen.width),
    y: camera.y + shortest(box.y - seen.y, box.y + box.height - seen.y - seen.height),
    zoom: camera.zoom,
  })
}

function nearerZero(a: number, b: number): number {
  return Math.abs(a) < Math.abs(b) ? a : b
}
