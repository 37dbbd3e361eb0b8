import { Keyboard, Minus, Plus, Redo2, Scan, Trash2, Undo2 } from 'lucide-react'
import type { ReactElement, ReactNode } from 'react'
import { IconButton, MOD } from '../ui/IconButton.tsx'
import { zoomBy } from './camera.ts'
import { COLORS } from './shape.ts'
import { TOOLS, ZOOM_STEP } from './tools.ts'
import type { Board } from './useBoard.ts'
import type { Editor } from './useEditor.ts'

type Props = { editor: Editor; board: Board; onShowKeys(): void; children: ReactNode }

/** The board's controls. `children` are shown just above them. */
export function Toolbar({ editor, board, onShowKeys, children }: Props): ReactElement {
  const zoom = (factor: number) => () => editor.moveCamera((camera) => zoomBy(camera, factor))
  const percent = `${Math.round(editor.camera.zoom * 100)}%`

  return (
    <div className="bottom toolbar">
      <div className="above">{children}</div>

      <fieldset className="panel tools" aria-label="Tool">
        {TOOLS.map(({ tool, label, key, icon: Icon }) => (
          <label key={tool} className="choice" title={`${label} (${key})`}>
            <input
              type="radio"
              name="tool"
              aria-label={label}
              aria-keyshortcuts={key}
              disabled={!board.canEdit && tool !== 'pan'}
              checked={editor.tool === tool}
              onChange={() => editor.chooseTool(tool)}
            />
            <Icon size={18} />
            <kbd>{key}</kbd>
          </label>
        ))}
      </fieldset>

      <fieldset className="panel colors" aria-label="Colour" disabled={!board.canEdit}>
        {COLORS.map((color, index) => (
          <label key={color} className="choice" title={`${color} (${index + 1})`}>
            <input
              type="radio"
              name="color"
              aria-label={color}
              aria-keyshortcuts={`${index + 1}`}
              checked={editor.color === color}
              // On click rather than change: the colour already in hand can be given to a selection too.
              onClick={() => editor.chooseColor(color)}
              readOnly
            />
            <span className="swatch" data-color={color} />
          </label>
        ))}
      </fieldset>

      <div className="panel delete">
        <IconButton
          icon={Trash2}
          label="Delete"
          keys="Del"
          disabled={!board.canEdit || editor.selection.length === 0}
          onClick={editor.deleteSelection}
        />
      </div>

      <fieldset className="panel history" aria-label="History">
        <IconButton icon={Undo2} label="Undo" keys={`${MOD}+Z`} disabled={!board.canUndo} onClick={board.undo} />
        <IconButton icon={Redo2} label="Redo" keys={`${MOD}+Shift+Z`} disabled={!board.canRedo} onClick={board.redo} />
      </fieldset>

      <fieldset className="panel zoom" aria-label="View">
        <IconButton icon={Minus} label="Zoom out" keys="-" onClick={zoom(1 / ZOOM_STEP)} />
        <button
          type="button"
          className="icon-button zoom-level"
          aria-label={`${percent}, zoom to 100%`}
          title="Zoom to 100% (0)"
          onClick={zoom(1 / editor.camera.zoom)}
        >
          {percent}
        </button>
        <IconButton icon={Plus} label="Zoom in" keys="+" onClick={zoom(ZOOM_STEP)} />
        <IconButton icon={Scan} label="Show the shapes" keys="F" onClick={editor.showShapes} />
        <IconButton className="show-keys" icon={Keyboard} label="Keys" keys="?" onClick={onShowKeys} />
      </fieldset>
    </div>
  )
}
