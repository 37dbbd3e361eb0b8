import { useCallback, useEffect, useMemo, useState } from 'react'
import { hooks } from '../room.ts'
import { useWindowEvent } from '../ui/useWindowEvent.ts'
import { type Camera, HOME } from './camera.ts'
import { clearPartOf, overviews, reveal, showsAll, showsAny } from './framing.ts'
import type { Box, Shape, Size } from './shape.ts'

export type CameraControls = {
  camera: Camera
  /** Whether the board has shapes, and the window shows none of them. */
  isLost: boolean
  moveCamera(change: (camera: Camera) => Camera): void
  /** Keeps the camera from moving by itself, because the user has begun to work in this view. */
  pinCamera(): void
  /** Shows all the shapes. If they lie too far apart, each call shows the next group of them. */
  showShapes(): void
  reveal(box: Box): void
}

/**
 * The camera looks for the shapes while it is `opening`, which lasts until the server's have arrived: an offline copy
 * may lack them. On an `empty` board it waits for the first. Once it is `pinned`, only the user moves it.
 */
type View = { camera: Camera; phase: 'opening' | 'empty' | 'pinned' }

/** At less than this, a link would open on specks. */
const MIN_OPENING_ZOOM = 0.2

/** Each room's view outlives the whiteboard, which is unmounted while the room's text is shown. */
const lastViews = new WeakMap<object, View>()

export function useCamera(shapes: readonly Shape[]): CameraControls {
  const room = hooks.useRoom()
  const isSynced = hooks.useStatus() === 'connected'
  const [size, setSize] = useState(windowSize)
  useWindowEvent('resize', () => setSize(windowSize))
  const clear = clearPartOf(size)

  const [view, setView] = useState<View>(() => lastViews.get(room) ?? { camera: HOME, phase: 'opening' })
  // This is done while rendering, so that no frame shows the empty place first.
  const opened = open(view, shapes, isSynced, clear)
  if (opened !== view) setView(opened)
  useEffect(() => void lastViews.set(room, view), [room, view])

  const { camera } = opened
  const moveCamera = useCallback(
    (change: (camera: Camera) => Camera) => setView(({ camera }) => ({ camera: change(camera), phase: 'pinned' })),
    [],
  )

  return {
    camera,
    isLost: useMemo(() => shapes.length > 0 && !showsAny(camera, shapes, size), [camera, shapes, size]),
    moveCamera,
    pinCamera: () => moveCamera((camera) => camera),
    showShapes() {
      const cameras = overviews(shapes, clear)
      const next = cameras[(cameras.findIndex((other) => isSame(other, camera)) + 1) % cameras.length]
      moveCamera(() => next ?? HOME)
    },
    reveal: (box) => moveCamera((camera) => reveal(camera, box, clear)),
  }
}

/** The view once these shapes are known. It is the same object if nothing has to change. */
function open(view: View, shapes: readonly Shape[], isSynced: boolean, clear: Size): View {
  if (view.phase === 'pinned') return view
  if (shapes.length === 0) return isSynced && view.phase === 'opening' ? { ...view, phase: 'empty' } : view
  const isInView = (view.phase === 'empty' ? showsAny : showsAll)(view.camera, shapes, clear)
  const camera = isInView ? view.camera : (overviews(shapes, clear, MIN_OPENING_ZOOM)[0] ?? HOME)
  if (isSynced) return { camera, phase: 'pinned' }
  return isSame(camera, view.camera) ? view : { ...view, camera }
}

function isSame(a: Camera, b: Camera): boolean {
  return a.x === b.x && a.y === b.y && a.zoom === b.zoom
}

function windowSize(): Size {
  return { width: innerWidth, height: innerHeight }
}
