import { Minus, Plus, Redo2, Scan, Trash2, Undo2 } from 'lucide-react'
import type { ReactElement } from 'react'
import { IconButton, MOD } from '../ui/IconButton.tsx'
import { zoomBy } from './camera.ts'
import { COLORS } from './shape.ts'
import { TOOLS, ZOOM_STEP } from './tools.ts'
import type { Board } from './useBoard.ts'
import type { Editor } from './useEditor.ts'

export function Toolbar({ editor, board }: { editor: Editor; board: Board }): ReactElement {
  const zoom = (factor: number) => () => editor.moveCamera((camera) => zoomBy(camera, factor))
  const percent = `${Math.round(editor.camera.zoom * 100)}%`

  return (
    <div className="bottom">
      <fieldset className="panel tools" aria-label="Tool">
        {TOOLS.map(({ tool, label, key, icon: Icon }) => (
          <label key={tool} className="choice" title={`${label} (${key})`}>
            <input
              type="radio"
              name="tool"
              aria-label={label}
              aria-keyshortcuts={key}
              checked={editor.tool === tool}
              onChange={() => editor.chooseTool(tool)}
            />
            <Icon size={18} />
            <kbd>{key}</kbd>
          </label>
        ))}
      </fieldset>

      <fieldset className="panel colors" aria-label="Colour">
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

      <fieldset className="panel" aria-label="Edit">
        <IconButton icon={Undo2} label="Undo" keys={`${MOD}+Z`} disabled={!board.canUndo} onClick={board.undo} />
        <IconButton icon={Redo2} label="Redo" keys={`${MOD}+Shift+Z`} disabled={!board.canRedo} onClick={board.redo} />
        <IconButton
          icon={Trash2}
          label="Delete"
          keys="Del"
          disabled={editor.selection.length === 0}
          onClick={editor.deleteSelection}
        />
      </fieldset>

      <fieldset className="panel zoom" aria-label="View">
        <IconButton className="step" icon={Minus} label="Zoom out" keys="-" onClick={zoom(1 / ZOOM_STEP)} />
        <button
          type="button"
          className="icon-button zoom-level"
          title="Zoom to 100%"
          onClick={zoom(1 / editor.camera.zoom)}
        >
          {percent}
        </button>
        <IconButton className="step" icon={Plus} label="Zoom in" keys="+" onClick={zoom(ZOOM_STEP)} />
        <IconButton icon={Scan} label="Show everything" keys="F" onClick={editor.showAll} />
      </fieldset>
    </div>
  )
}
