import type { ReactElement } from 'react'
import { boundsOf } from './geometry.ts'
import { countOf, nameOf } from './shape.ts'
import { TOOLS } from './tools.ts'
import type { Board } from './useBoard.ts'
import type { Editor } from './useEditor.ts'

type Props = { id: string; editor: Editor; board: Board }

/** Says what is in hand and which keys act on it. It is shown to keyboard users, and screen readers read its changes. */
export function Hint({ id, editor, board }: Props): ReactElement {
  return (
    <p id={id} className="hint" aria-live="polite">
      <strong aria-atomic="true">{stateOf(editor, board)}.</strong> <span>{adviceFor(editor, board)}</span>
    </p>
  )
}

function stateOf({ gesture, isDrawingByKeys, selection, tool, color }: Editor, { shapes, canEdit }: Board): string {
  if (isDrawingByKeys && gesture?.type === 'draw') {
    const { width, height } = boundsOf([gesture.shape])
    return `New ${nameOf(gesture.shape)}, ${Math.round(width)} by ${Math.round(height)}`
  }
  if (selection.length > 1) return `${countOf(selection)} selected`
  const index = shapes.findIndex(({ id }) => id === selection[0])
  const shape = shapes[index]
  if (shape) {
    return `Selected ${nameOf(shape)}, ${index + 1} of ${shapes.length}, at ${Math.round(shape.x)}, ${Math.round(shape.y)}`
  }
  const inHand = canEdit ? `${TOOLS.find((entry) => entry.tool === tool)?.label}, ${color}` : 'View only'
  return `${inHand}. ${countOf(shapes)}`
}

function adviceFor({ isDrawingByKeys, canNudge, tool }: Editor, { canEdit }: Board): string {
  if (isDrawingByKeys) return `Arrows ${tool === 'line' ? 'draw' : 'size it'}, Enter finishes, Esc cancels.`
  if (canNudge) return 'Arrows move, N selects the next, ? lists the keys.'
  const canDraw = canEdit && tool !== 'select' && tool !== 'pan'
  return `${canDraw ? 'Enter draws' : 'Arrows pan'}, N selects, ? lists the keys.`
}
