import { type PointerEvent, type ReactElement, type ReactNode, useEffect, useRef, useState } from 'react'
import { type Camera, steer, toBoard, toScreen } from './camera.ts'
import { distance } from './geometry.ts'
import type { Point } from './shape.ts'
import type { Editor } from './useEditor.ts'
import { useSpaceKey } from './useShortcuts.ts'

type Props = { editor: Editor; onPoint(cursor: Point | null): void; children: ReactNode }

const GRID = 24
const WHEEL_LINE_PX = 16
const MIDDLE_BUTTON = 1

/** Turns mouse, pen, touch and wheel into the editor's gestures and the camera's moves. */
export function Canvas({ editor, onPoint, children }: Props): ReactElement {
  const { camera, moveCamera } = editor
  const element = useRef<HTMLDivElement>(null)
  const pressed = useRef(new Map<number, Point>())
  const isSteering = useRef(false)
  const [wasPointedAt, setWasPointedAt] = useState(false)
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
    // React's own wheel listener is passive, and could not keep the browser from zooming the page.
    canvas?.addEventListener('wheel', onWheel, { passive: false })
    return () => canvas?.removeEventListener('wheel', onWheel)
  }, [moveCamera])

  function onPointerDown(event: PointerEvent): void {
    if (event.button > MIDDLE_BUTTON) return
    setWasPointedAt(true)
    event.currentTarget.setPointerCapture(event.pointerId)
    pressed.current.set(event.pointerId, onScreen(event))
    // A second finger shows that the first was the start of a pinch, and not of a line.
    isSteering.current = tool === 'pan' || event.button === MIDDLE_BUTTON || pressed.current.size > 1
    if (isSteering.current) editor.cancel()
    else editor.press(toBoard(camera, onScreen(event)), event.shiftKey)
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
    } else {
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
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys pan it and move its selection
      tabIndex={0}
      data-tool={tool}
      data-pointed={wasPointedAt}
      style={gridOf(camera)}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={({ pointerId }) => pressed.current.delete(pointerId) && editor.release()}
      onPointerCancel={({ pointerId }) => pressed.current.delete(pointerId) && editor.cancel()}
      // A mouse's cursor stays where it left, so that one person with two windows sees it in the other.
      onPointerLeave={({ pointerType }) => pointerType === 'touch' && onPoint(null)}
      // The focus ring is for those who arrive with Tab, not for those who come back from another window.
      onBlur={({ currentTarget }) => document.activeElement === currentTarget || setWasPointedAt(false)}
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
