import { Extension } from '@tiptap/core'
import { keydownHandler } from '@tiptap/pm/keymap'
import { Plugin } from '@tiptap/pm/state'
import { isIn } from '../ui/useWindowEvent.ts'

/**
 * Sends every undo on the page to the editor's own: the keys while the focus is elsewhere, and the browser's menu or
 * gesture. The browser would otherwise replay its record of the typing over a text that others have changed since.
 */
export const UndoKeys: Extension = Extension.create({
  name: 'undoKeys',

  addProseMirrorPlugins() {
    const { editor } = this
    const isInUse = () => editor.isEditable && editor.view.dom.getClientRects().length > 0
    const run = (command: 'undo' | 'redo') => () => {
      editor.commands[command]()
      editor.view.focus()
      return true
    }
    // ProseMirror's keymap finds Z on any layout.
    const handleKey = keydownHandler({ 'Mod-z': run('undo'), 'Shift-Mod-z': run('redo'), 'Mod-y': run('redo') })

    function onKeyDown(event: KeyboardEvent): void {
      const isInField = isIn(event, 'input, textarea, dialog')
      if (!event.defaultPrevented && !isInField && isInUse() && handleKey(editor.view, event)) event.preventDefault()
    }

    function onBeforeInput(event: InputEvent): void {
      if (event.inputType !== 'historyUndo' && event.inputType !== 'historyRedo') return
      event.preventDefault()
      // The browser has one history for the page, so an undo in another field can arrive here.
      if (isInUse() && editor.view.hasFocus()) run(event.inputType === 'historyUndo' ? 'undo' : 'redo')()
    }

    return [
      new Plugin({
        view({ dom }) {
          const listening = new AbortController()
          document.addEventListener('keydown', onKeyDown, { signal: listening.signal })
          dom.addEventListener('beforeinput', onBeforeInput, { signal: listening.signal })
          return { destroy: () => listening.abort() }
        },
      }),
    ]
  },
})
