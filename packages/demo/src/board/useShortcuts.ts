import { useEffect, useEffectEvent, useState } from 'react'
import { steer, zoomBy } from './camera.ts'
import { COLORS, type Point } from './shape.ts'
import { TOOLS, ZOOM_STEP } from './tools.ts'
import type { Board } from './useBoard.ts'
import type { Editor } from './useEditor.ts'

const ARROWS = new Map<string, Point>([
  ['ARROWLEFT', { x: -1, y: 0 }],
  ['ARROWRIGHT', { x: 1, y: 0 }],
  ['ARROWUP', { x: 0, y: -1 }],
  ['ARROWDOWN', { x: 0, y: 1 }],
])
const PAN_STEP_PX = 48

export function useShortcuts(editor: Editor, board: Board): void {
  useWindowEvent('keydown', (event) => {
    if (isIn(event, 'input[type=text]') || event.altKey) return
    const command = commandFor(event, editor, board)
    if (!command) return
    event.preventDefault()
    command()
  })
}

/** Whether the space bar is held down, other than to type or to press a button. */
export function useSpaceKey(): boolean {
  const [isDown, setDown] = useState(false)
  useWindowEvent('keydown', (event) => event.key === ' ' && !isIn(event, 'input[type=text], button') && setDown(true))
  useWindowEvent('keyup', (event) => event.key === ' ' && setDown(false))
  useWindowEvent('blur', () => setDown(false))
  return isDown
}

function commandFor(event: KeyboardEvent, editor: Editor, board: Board): (() => void) | undefined {
  const key = event.key.toUpperCase()
  if (editor.gesture) return key === 'ESCAPE' ? editor.cancel : undefined
  if (event.ctrlKey || event.metaKey) {
    if (key === 'Z') return event.shiftKey ? board.redo : board.undo
    if (key === 'Y') return board.redo
    return key === 'A' ? editor.selectAll : undefined
  }
  if (key === 'ESCAPE') return editor.deselect
  if (key === 'DELETE' || key === 'BACKSPACE') return editor.deleteSelection
  if (key === 'F') return editor.showAll
  if (key === '+' || key === '=') return () => editor.moveCamera((camera) => zoomBy(camera, ZOOM_STEP))
  if (key === '-') return () => editor.moveCamera((camera) => zoomBy(camera, 1 / ZOOM_STEP))

  const arrow = ARROWS.get(key)
  // Among the tools and the colours, the arrows choose.
  if (arrow && !isIn(event, 'input')) {
    const by = (step: number) => ({ x: arrow.x * step, y: arrow.y * step })
    if (editor.selection.length > 0) return () => editor.nudge(by(event.shiftKey ? 20 : 2))
    return () => editor.moveCamera((camera) => steer(camera, by(PAN_STEP_PX), by(0)))
  }
  const color = COLORS[Number(key) - 1]
  if (color) return () => editor.chooseColor(color)
  const entry = TOOLS.find((entry) => entry.key === key)
  return entry && (() => editor.chooseTool(entry.tool))
}

function isIn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.matches(selector)
}

function useWindowEvent<K extends keyof WindowEventMap>(type: K, listener: (event: WindowEventMap[K]) => void): void {
  const onEvent = useEffectEvent(listener)
  useEffect(() => {
    const handle = (event: WindowEventMap[K]) => onEvent(event)
    addEventListener(type, handle)
    return () => removeEventListener(type, handle)
  }, [type])
}
