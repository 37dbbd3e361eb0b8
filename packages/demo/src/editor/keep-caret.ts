import { Extension } from '@tiptap/core'
import type { Node } from '@tiptap/pm/model'
import { type EditorState, Plugin, TextSelection } from '@tiptap/pm/state'
import { ySyncPluginKey } from '@tiptap/y-tiptap'
import * as Y from 'yjs'

/**
 * Keeps this user's caret, and a Bold that waits for the next letter, through other people's edits. To change a line's
 * kind, or to split or join it, the binding deletes its words and inserts them again, and the caret loses its anchor.
 */
export const KeepCaret: Extension = Extension.create({
  name: 'keepCaret',

  addProseMirrorPlugins: () => [
    new Plugin({
      appendTransaction(transactions, before, after) {
        const change = transactions[0]?.getMeta(ySyncPluginKey)
        if (!change?.isChangeOrigin || change.isUndoRedoOperation) return null
        const { tr } = after
        const selection = foundAgain(before, after)
        if (selection) tr.setSelection(selection)
        if (before.storedMarks) tr.setStoredMarks(before.storedMarks)
        return tr.selectionSet || tr.storedMarksSet ? tr : null
      },
    }),
  ],
})

/** The selection at the same place in the words, if what it was anchored to is gone. */
function foundAgain(before: EditorState, after: EditorState): TextSelection | undefined {
  const sync = ySyncPluginKey.getState(after)
  const anchors = sync?.binding.beforeTransactionSelection
  if (!sync || !anchors || !(before.selection instanceof TextSelection)) return undefined
  const isLost = { anchor: isGone(sync.doc, anchors.anchor), head: isGone(sync.doc, anchors.head) }
  if (!isLost.anchor && !isLost.head) return undefined

  const [from, to] = [flatten(before.doc), flatten(after.doc)]
  const [anchor, head] = (['anchor', 'head'] as const).map((end) => {
    if (!isLost[end]) return after.selection[end]
    return to.positions[mapIndex(from.text, to.text, from.positions.indexOf(before.selection[end]))]
  })
  if (anchor === undefined || head === undefined) return undefined
  const [$anchor, $head] = [after.doc.resolve(anchor), after.doc.resolve(head)]
  return $anchor.parent.inlineContent && $head.parent.inlineContent ? new TextSelection($anchor, $head) : undefined
}

function isGone(doc: Y.Doc, position: Y.RelativePosition): boolean {
  const id = position.item ?? position.type
  return id !== null && Y.getItem(doc.store, id).deleted
}

/** The lines as one text, with the document's position before each of its characters. */
function flatten(doc: Node): { text: string; positions: number[] } {
  let text = ''
  const positions: number[] = []
  doc.descendants((node, position) => {
    if (!node.isTextblock) return true
    text += `${node.textBetween(0, node.content.size, '', '\n')}\n`
    for (let offset = 0; offset <= node.content.size; offset++) positions.push(position + 1 + offset)
    return false
  })
  return { text, positions }
}

/** Where an index of one text is in the next, going by what the two share at their start and their end. */
function mapIndex(before: string, after: string, index: number): number {
  const most = Math.min(before.length, after.length)
  let start = 0
  while (start < most && before[start] === after[start]) start++
  if (index <= start) return Math.min(index, after.length - 1)
  let end = 0
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++
  const isInEnd = index >= before.length - end
  return isInEnd ? index + after.length - before.length : Math.min(index, after.length - end)
}
