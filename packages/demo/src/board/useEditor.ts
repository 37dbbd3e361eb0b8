import { useEffect, useMemo, useRef, useState } from 'react'
import { type Camera, fit, HOME } from './camera.ts'
import { boundsOf, contains, shapeAt } from './geometry.ts'
import { advance, caughtBy, type Gesture, isWorthKeeping, shift, startDrawing, type Tool } from './gesture.ts'
import { activityOf } from './presence.ts'
import { type Color, layerAbove, type Point } from './shape.ts'
import type { Board } from './useBoard.ts'

/** What this user has in hand, and all that pointers, keys and buttons can do with it. Points are on the board. */
export type Editor = {
  tool: Tool
  color: Color
  camera: Camera
  selection: readonly string[]
  gesture: Gesture | null
  chooseTool(tool: Tool): void
  chooseColor(color: Color): void
  moveCamera(change: (camera: Camera) => Camera): void
  showAll(): void
  press(point: Point, shiftKey: boolean): void
  drag(point: Point, shiftKey: boolean): void
  release(): void
  cancel(): void
  selectAll(): void
  deselect(): void
  nudge(by: Point): void
  deleteSelection(): void
}

const REACH_PX = 10

export function useEditor(board: Board): Editor {
  const { shapes, updatePresence } = board
  const [tool, setTool] = useState<Tool>('line')
  const [color, setColor] = useState<Color>('ink')
  const [camera, moveCamera] = useState(HOME)
  const [chosen, setChosen] = useState<readonly string[]>([])
  const [gesture, showGesture] = useState<Gesture | null>(null)
  // A pointer reports more often than React renders, and each report builds on the last.
  const latest = useRef(gesture)
  const setGesture = (next: Gesture | null) => {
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

  function startSelecting(from: Point, extend: boolean): Gesture | null {
    const hit = shapeAt(shapes, from, REACH_PX / camera.zoom)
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
    tool,
    color,
    camera,
    selection,
    gesture,
    moveCamera,
    chooseTool(next) {
      setTool(next)
      if (next !== 'select' && next !== 'pan') setChosen([])
    },
    chooseColor(next) {
      setColor(next)
      board.paint(selection, next)
    },
    showAll() {
      const view = { width: innerWidth, height: innerHeight }
      moveCamera(shapes.length > 0 ? fit(boundsOf(shapes), view) : HOME)
    },
    press(point, shiftKey) {
      if (tool === 'select') setGesture(startSelecting(point, shiftKey))
      else if (tool !== 'pan') setGesture(startDrawing(tool, color, layerAbove(shapes), point))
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
      if (ended?.type === 'draw' && isWorthKeeping(ended.shape, camera.zoom)) board.add(ended.shape)
      if (ended?.type === 'move') board.move(ended.moves)
    },
    cancel: () => setGesture(null),
    selectAll() {
      setTool('select')
      setChosen(shapes.map(({ id }) => id))
    },
    deselect: () => setChosen([]),
    nudge: (by) => board.move(shift(selected, by)),
    deleteSelection() {
      board.remove(selection)
      setChosen([])
    },
  }
}
