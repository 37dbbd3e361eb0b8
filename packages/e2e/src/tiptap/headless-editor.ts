import { protectUndo } from '@symphony/client/tiptap'
import { getSchema } from '@tiptap/core'
import { type Command, EditorState, TextSelection } from '@tiptap/pm/state'
import { StarterKit } from '@tiptap/starter-kit'
import { redo, undo, ySyncPlugin, yUndoPlugin, yUndoPluginKey } from '@tiptap/y-tiptap'
import * as Y from 'yjs'

export const schema = getSchema([StarterKit])

/** Tiptap's real schema and binding on a view with no DOM. Each edit is a step of undo of its own, unless it is quick. */
export class HeadlessEditor {
  readonly doc = new Y.Doc({ guid: 'page' })
  readonly view = this
  state: EditorState
  /** Whether edits follow each other with no pause. */
  isQuick = false
  #pluginViews = []

  constructor(clientId: number, update?: Uint8Array, ownSchema = schema) {
    this.doc.clientID = clientId
    if (update) Y.applyUpdate(this.doc, update)
    this.state = EditorState.create({
      schema: ownSchema,
      plugins: [ySyncPlugin(this.doc.getXmlFragment('text')), yUndoPlugin()],
    })
    this.#pluginViews = this.state.plugins.map((plugin) => plugin.spec.view(this))
    protectUndo(this)
    this.history.captureTimeout = Number.POSITIVE_INFINITY
  }

  hasFocus = () => false

  dispatch = (transaction) => {
    this.state = this.state.apply(transaction)
    for (const view of this.#pluginViews) view.update?.(this)
  }

  get history(): Y.UndoManager {
    return yUndoPluginKey.getState(this.state).undoManager
  }

  select(from: number, to = from) {
    const { doc, tr } = this.state
    this.dispatch(tr.setSelection(TextSelection.between(doc.resolve(from), doc.resolve(to))))
    return this
  }

  /** Selects the first run of these words. */
  on(words: string) {
    let from: number
    this.state.doc.descendants((node, position) => {
      if (node.text?.includes(words)) from ??= position + node.text.indexOf(words)
    })
    return this.select(from, from + words.length)
  }

  after(words: string) {
    return this.select(this.on(words).state.selection.to)
  }

  run(command: Command) {
    if (!this.isQuick) this.history.stopCapturing()
    command(this.state, this.dispatch)
    return this
  }

  type(text: string) {
    return this.run(({ tr }, dispatch) => !dispatch(tr.insertText(text)))
  }

  undo() {
    undo(this.state)
    return this
  }

  redo() {
    redo(this.state)
    return this
  }

  undoAll() {
    while (this.history.canUndo()) this.undo()
    return this
  }

  redoAll() {
    while (this.history.canRedo()) this.redo()
    return this
  }
}

/** Two users of one document. `sync` passes their updates on, and gives the document once all copies are checked to agree. */
export function twoEditors() {
  const [a, b] = [new HeadlessEditor(1), new HeadlessEditor(2)]
  const log: Uint8Array[] = []
  let reloaded: HeadlessEditor | null = null
  const pending: [HeadlessEditor, Uint8Array][] = []
  for (const [from, to] of [
    [a, b],
    [b, a],
  ]) {
    from.doc.on('update', (update, origin) => {
      if (origin === 'remote') return
      log.push(update)
      reloaded = null
      pending.push([to, update])
    })
  }

  function sync(): string {
    do {
      for (const [to, update] of pending.splice(0)) Y.applyUpdate(to.doc, update, 'remote')
      // In a browser every caret that moves causes a transaction, at which the binding writes back what it sees amiss.
      for (const editor of [a, b]) editor.dispatch(editor.state.tr)
    } while (pending.length > 0)
    reloaded ??= new HeadlessEditor(3, Y.mergeUpdates(log))
    for (const { state } of [b, reloaded]) {
      if (!state.doc.eq(a.state.doc)) throw new Error(`The copies differ: ${a.state.doc} and ${state.doc}`)
    }
    a.state.doc.check()
    return a.state.doc.content.content.join(' ')
  }
  return { a, b, sync }
}
