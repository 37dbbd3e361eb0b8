import * as Y from 'yjs'
import { DEFAULT_LIMITS, MAX_VALUE_DEPTH } from '../../../limits.ts'

/** Shared types nested to the limit, each under a mark, around a value nested to the limit. */
export function deepestDoc() {
  const doc = new Y.Doc()
  let text = new Y.XmlText()
  doc.getXmlFragment('xml').push([text])
  for (let depth = 1; depth < DEFAULT_LIMITS.nesting; depth++) {
    const inner = new Y.XmlText()
    text.insertEmbed(0, inner, { bold: true })
    text = inner
  }
  let value = 'bottom'
  for (let depth = 0; depth < MAX_VALUE_DEPTH; depth++) value = depth % 2 ? [value] : { value }
  text.setAttribute('deep', value)
  text.insertEmbed(0, value, { deep: value })
  return doc
}
