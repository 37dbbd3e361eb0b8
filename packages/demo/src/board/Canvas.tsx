import { type PointerEvent, type ReactElement, type ReactNode, useEffect, useRef } from 'react'
import { type Camera, steer, toBoard, toScreen } from './camera.ts'
import { distance } from './geometry.ts'
import type { Point } from './shape.ts'
import type { BoardFocus } from './useBoardFocus.ts'
import type { Editor } from './useEditor.ts'
import { useSpaceKey } from './useShortcuts.ts'

type Props = {
  editor: Editor
  focus: BoardFocus
  hintId: string
  onPoint(cursor: Point | null): void
  children: ReactNode
}

const GRID = 24
const WHEEL_LINE_PX = 16
const MIDDLE_BUTTON = 1
/** How far a pointer may miss a shape, and still pick it. */
const REACH_PX = { mouse: 10, finger: 22 }
/** A finger rolls a little as it taps, which must not move the shape under it. */
const TAP_SLOP_PX = 10

/** Turns mouse, pen, touch and wheel into the editor's gestures and the camera's moves. */
export function Canvas({ editor, focus, hintId, onPoint, children }: Props): ReactElement {
  const { camera, moveCamera } = editor
  const element = focus.canvas
  const pressed = useRef(new Map<number, Point>())
  const isSteering = useRef(false)
  /** Where a finger came down, for as long as it may be only tapping. */
  const tap = useRef<Point | null>(null)
  const tool = useSpaceKey() ? 'pan' : editor.tool

  useEffect(() => {
    const canvas = element.current
    function onWheel(event: WheelEvent): void {
      event.preventDefault()
      const at = onScreen(event)
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit]
      // A pinch on a trackpad arrives as the wheel with Ctrl, in far smaller steps than a mouse's notches.
      const factor = Math.exp(-Math.max(-20, Math.min(20, dy)) / 100)
      if (event.ctrlKey || event.metaKey) moveCamera((camera) => steer(camera, at, at, factor))
      else moveCamera((camera) => steer(camera, at, { x: at.x - dx, y: at.y - dy }))
    }
    // Left alone, a quick stroke starts a fling in Chromium, which then swallows the next tap on a control.
    const onTouchMove = (event: TouchEvent) => event.preventDefault()
    // React's own listeners for these are passive, and could not keep the browser from zooming the page or flinging.
    canvas?.addEventListener('wheel', onWheel, { passive: false })
    canvas?.addEventListener('touchmove', onTouchMove, { passive: false })
    return () => {
      canvas?.removeEventListener('wheel', onWheel)
      canvas?.removeEventListener('touchmove', onTouchMove)
    }
  }, [element, moveCamera])

  function onPointerDown(event: PointerEvent): void {
    if (event.button > MIDDLE_BUTTON) return
    const isFinger = event.pointerType === 'touch'
    tap.current = isFinger && tool === 'select' ? onScreen(event) : null
    event.currentTarget.setPointerCapture(event.pointerId)
    pressed.current.set(event.pointerId, onScreen(event))
    // A second finger shows that the first was the start of a pinch, and not of a line.
    isSteering.current = tool === 'pan' || event.button === MIDDLE_BUTTON || pressed.current.size > 1
    if (isSteering.current) editor.cancel()
    else editor.press(toBoard(camera, onScreen(event)), event.shiftKey, isFinger ? REACH_PX.finger : REACH_PX.mouse)
  }

  function onPointerMove(event: PointerEvent): void {
    const to = onScreen(event)
    if (event.isPrimary) onPoint(toBoard(camera, to))
    const from = pressed.current.get(event.pointerId)
    if (!from) return
    pressed.current.set(event.pointerId, to)
    if (isSteering.current) {
      const other = [...pressed.current.values()].find((point) => point !== to)
      const factor = other ? (distance(to, other) + 1) / (distance(from, other) + 1) : 1
      moveCamera((camera) => steer(camera, midpoint(from, other ?? from), midpoint(to, other ?? to), factor))
    } else if (!tap.current || distance(tap.current, to) > TAP_SLOP_PX) {
      tap.current = null
      // The samples between two frames keep a fast curve round. Browsers offer them only on secure pages.
      const samples = event.nativeEvent.getCoalescedEvents?.() ?? []
      for (const sample of samples.length > 0 ? samples : [event]) {
        editor.drag(toBoard(camera, onScreen(sample)), event.shiftKey)
      }
    }
  }

  return (
    <div
      ref={element}
      className="canvas"
      role="application"
      aria-label="Whiteboard"
      aria-describedby={hintId}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys pan it and move its selection
      tabIndex={0}
      data-tool={tool}
      data-keyboard={focus.isByKeyboard}
      style={gridOf(camera)}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={({ pointerId }) => pressed.current.delete(pointerId) && editor.release()}
      onPointerCancel={({ pointerId }) => pressed.current.delete(pointerId) && editor.cancel()}
      // A mouse's cursor stays where it left, so that one person with two windows sees it in the other.
      onPointerLeave={({ pointerType }) => pointerType === 'touch' && onPoint(null)}
      // The keys that would finish the shape now belong to something else.
      onBlur={() => editor.isDrawingByKeys && editor.cancel()}
    >
      {children}
    </div>
  )
}

function onScreen({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  return { x: clientX - innerWidth / 2, y: clientY - innerHeight / 2 }
}

function midpoint(a: Point, b: Point): Point {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }
}

function gridOf(camera: Camera): { backgroundSize: string; backgroundPosition: string } {
  const step = GRID * camera.zoom * (camera.zoom < 0.5 ? 4 : 1)
  const { x, y } = toScreen(camera, { x: 0, y: 0 })
  return { backgroundSize: `${step}px ${step}px`, backgroundPosition: `calc(50% + ${x}px) calc(50% + ${y}px)` }
}
