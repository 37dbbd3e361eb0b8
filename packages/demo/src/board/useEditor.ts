import { useEffect, useMemo, useRef, useState } from 'react'
import { toBoard } from './camera.ts'
import { boundsOf, boxBetween, contains, distance, shapeAt } from './geometry.ts'
import { advance, caughtBy, type Gesture, isWorthKeeping, shift, startDrawing, type Tool } from './gesture.ts'
import { activityOf } from './presence.ts'
import { type Color, layerAbove, type Point } from './shape.ts'
import type { Board } from './useBoard.ts'
import { type CameraControls, useCamera } from './useCamera.ts'

/** What this user has in hand, and all that pointers, keys and buttons can do with it. Points are on the board. */
export type Editor = CameraControls & {
  tool: Tool
  color: Color
  selection: readonly string[]
  gesture: Gesture | null
  isDrawingByKeys: boolean
  /** Whether the arrows move the selection, rather than the camera. */
  canNudge: boolean
  chooseTool(tool: Tool): void
  chooseColor(color: Color): void
  /** `reachPx` is how far the pointer may miss a shape. */
  press(point: Point, shiftKey: boolean, reachPx: number): void
  drag(point: Point, shiftKey: boolean): void
  release(): void
  cancel(): void
  /** Starts a shape in the middle of the window. `extendDrawing` then stands in for a drag, and `release` ends it. */
  drawByKeys(): void
  extendDrawing(byPx: Point): void
  /** Selects the shape above or below the one that was selected last, and brings it into view. */
  selectNext(step: 1 | -1, extend: boolean): void
  selectAll(): void
  deselect(): void
  nudge(by: Point): void
  deleteSelection(): void
}

const NEW_FIGURE_PX = { x: 120, y: 80 }
/** A new shape starts this far from one that it would hide exactly. */
const CASCADE_PX = 24
/** A line is smoothed across its points, so with fewer of them it would cut its corners. */
const LINE_STEP_PX = 4

export function useEditor(board: Board): Editor {
  const { shapes, canEdit, updatePresence } = board
  const controls = useCamera(shapes)
  const { camera } = controls
  const [chosenTool, setTool] = useState<Tool>('line')
  const tool = canEdit ? chosenTool : 'pan'
  const [color, setColor] = useState<Color>('ink')
  const [chosen, setChosen] = useState<readonly string[]>([])
  const chosenBeforePress = useRef(chosen)
  const [begun, showGesture] = useState<Gesture | null>(null)
  const gesture = canEdit ? begun : null
  /** Where the pointer would be, while a shape is drawn by keys. */
  const [tip, setTip] = useState<Point | null>(null)
  // A pointer reports more often than React renders, and each report builds on the last.
  const latest = useRef(gesture)
  const setGesture = (next: Gesture | null, nextTip: Point | null = null) => {
    setTip(nextTip)
    latest.current = next
    showGesture(next)
  }

  // Someone else may delete a chosen shape at any moment.
  const selected = useMemo(() => {
    const ids = new Set(chosen)
    return shapes.filter(({ id }) => ids.has(id))
  }, [shapes, chosen])
  const selection = selected.map(({ id }) => id)

  useEffect(() => updatePresence(activityOf(gesture, chosen)), [updatePresence, gesture, chosen])

  function startSelecting(from: Point, extend: boolean, reachPx: number): Gesture | null {
    const hit = shapeAt(shapes, from, reachPx / camera.zoom)
    if (hit && extend) {
      setChosen(selection.includes(hit.id) ? selection.filter((id) => id !== hit.id) : [...selection, hit.id])
      return null
    }
    if (hit && !selection.includes(hit.id)) {
      setChosen([hit.id])
      return { type: 'move', from, origins: [hit], moves: [] }
    }
    if (hit || (!extend && selected.some((shape) => contains(boundsOf([shape]), from)))) {
      return { type: 'move', from, origins: selected, moves: [] }
    }
    const kept = extend ? selection : []
    setChosen(kept)
    return { type: 'marquee', from, box: { ...from, width: 0, height: 0 }, kept }
  }

  return {
    ...controls,
    tool,
    color,
    selection,
    gesture,
    isDrawingByKeys: gesture !== null && tip !== null,
    canNudge: tool !== 'pan' && selection.length > 0,
    chooseTool(next) {
      if (!canEdit) return
      setGesture(null)
      setTool(next)
      if (next !== 'select' && next !== 'pan') setChosen([])
    },
    chooseColor(next) {
      if (!canEdit) return
      setColor(next)
      board.paint(selection, next)
    },
    press(point, shiftKey, reachPx) {
      controls.pinCamera()
      chosenBeforePress.current = chosen
      if (tool === 'select') setGesture(startSelecting(point, shiftKey, reachPx))
      else if (tool !== 'pan') {
        setChosen([])
        setGesture(startDrawing(tool, color, layerAbove(shapes), point))
      }
    },
    drag(point, shiftKey) {
      if (!latest.current) return
      const next = advance(latest.current, point, camera.zoom, shiftKey)
      setGesture(next)
      if (next.type === 'marquee') setChosen(caughtBy(next, shapes))
    },
    release() {
      const ended = latest.current
      setGesture(null)
      if (ended?.type === 'draw' && isWorthKeeping(ended.shape, camera.zoom)) {
        board.add(ended.shape)
        // The shape was started in the middle of the window, so its author is likely to move it next.
        if (tip) setChosen([ended.shape.id])
      }
      if (ended?.type === 'move') board.move(ended.moves)
    },
    cancel() {
      // The first finger of a pinch has pressed the board, which must not cost the selection.
      if (latest.current) setChosen(chosenBeforePress.current)
      setGesture(null)
    },
    drawByKeys() {
      if (tool === 'select' || tool === 'pan') return
      const size = tool === 'line' ? { x: 0, y: 0 } : NEW_FIGURE_PX
      const corner = (offset: number, side: number) =>
        toBoard(camera, { x: offset + (side * size.x) / 2, y: offset + (side * size.y) / 2 })
      let offset = 0
      const isTaken = () => shapes.some((shape) => distance(shape, corner(offset, -1)) * camera.zoom < 1)
      while (offset < innerHeight / 4 && isTaken()) offset += CASCADE_PX
      const [from, to] = [corner(offset, -1), corner(offset, 1)]
      controls.reveal(boxBetween(from, to))
      chosenBeforePress.current = chosen
      setChosen([])
      setGesture(advance(startDrawing(tool, color, layerAbove(shapes), from), to, camera.zoom, false), to)
    },
    extendDrawing({ x, y }) {
      if (!latest.current || !tip) return
      const steps = Math.ceil(Math.hypot(x, y) / LINE_STEP_PX)
      let [next, to] = [latest.current, tip]
      for (let step = 1; step <= steps; step++) {
        to = toBoard({ ...tip, zoom: camera.zoom }, { x: (x * step) / steps, y: (y * step) / steps })
        next = advance(next, to, camera.zoom, false)
      }
      setGesture(next, to)
      controls.reveal(boxBetween(to, to))
    },
    selectNext(step, extend) {
      const last = shapes.findIndex(({ id }) => id === chosen.at(-1))
      const next = shapes.at((last < 0 && step < 0 ? -1 : last + step) % shapes.length)
      if (!next) return
      if (tool === 'pan' && canEdit) setTool('select')
      setChosen([...(extend ? chosen.filter((id) => id !== next.id) : []), next.id])
      controls.reveal(boundsOf([next]))
    },
    selectAll() {
      if (canEdit) setTool('select')
      setChosen(shapes.map(({ id }) => id))
    },
    deselect: () => setChosen([]),
    nudge(by) {
      board.move(shift(selected, by))
      const box = boundsOf(selected)
      controls.reveal({ ...box, x: box.x + by.x, y: box.y + by.y })
    },
    deleteSelection() {
      if (!canEdit) return
      board.remove(selection)
      setChosen([])
    },
  }
}
