// Asks an editor's schema about Yjs types. The binding deletes a node that its schema refuses, with all that is in it.
import * as Y from 'yjs'
import type { YType } from '../shared/yjs-internals.ts'
import type { ContentMatch, Schema } from './editor.ts'

/** Whether this is a node with no content of its own, such as an image or a line break. */
export function isLeaf(schema: Schema, type: YType | undefined): boolean {
  return type instanceof Y.XmlElement && schema.nodes[type.nodeName]?.isLeaf === true
}

/** Whether `parent` may have just these children. */
export function allows(schema: Schema, parent: YType, children: YType[]): boolean {
  const nodeType = parent instanceof Y.XmlElement ? schema.nodes[parent.nodeName] : schema.topNodeType
  let match: ContentMatch | null | undefined = nodeType?.contentMatch
  for (const [index, child] of children.entries()) {
    // Every editor that sees two texts side by side copies the second into the first, which doubles it.
    if (child instanceof Y.XmlText && children[index - 1] instanceof Y.XmlText) return false
    const childType = schema.nodes[child instanceof Y.XmlElement ? child.nodeName : 'text']
    match = childType && match?.matchType(childType)
  }
  return match?.validEnd === true
}

/** The one node of an empty document, which is commonly a paragraph. A schema may need more than one. */
export function emptyLine(schema: Schema, root: YType): Y.XmlElement | undefined {
  const nodeType = schema.topNodeType.contentMatch.defaultType
  const line = nodeType?.contentMatch.validEnd ? new Y.XmlElement(nodeType.name) : undefined
  return line && allows(schema, root, [line]) ? line : undefined
}
