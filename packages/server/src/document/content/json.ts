// A document as JSON, as docs/documents-as-json.md describes it.
import * as Y from 'yjs'
import {
  elementsOf,
  formatOf,
  isEmbed,
  liveEntries,
  liveItems,
  rootsOf,
  type SharedType,
  textOf,
  typeOf,
} from '../yjs-internals.ts'
import { type MarkCost, Marks } from './marks.ts'
import { type JsonObject, plainJson, put } from './plain-json.ts'

export type RootKind = 'map' | 'list' | 'text' | 'xml'

interface XmlNode {
  type: string
  attrs: JsonObject
  children: unknown[]
}

/**
 * The roots that are not empty, each read as the kind given for it, or else as the kind that its items suggest.
 * The document is left as it is.
 * @throws Refusal (`over_limit`) if the marks of its XML, repeated on every run, would take more than 64 MiB
 */
export function documentJson(doc: Y.Doc, kinds: ReadonlyMap<string, RootKind>): Record<string, unknown> {
  const json: JsonObject = {}
  const cost = { bytes: 0 }
  for (const [name, root] of rootsOf(doc)) {
    const inferred = inferKind(root)
    if (inferred) put(json, name, READERS[kinds.get(name) ?? inferred](root, cost))
  }
  return json
}

const READERS: Record<RootKind, (type: SharedType, cost: MarkCost) => unknown> = {
  map: mapJson,
  list: listJson,
  text: textJson,
  xml: xmlJson,
}

/** Null for an empty root. Keys do not decide while there is a sequence, since text and XML have attributes. */
function inferKind(root: SharedType): RootKind | null {
  const items = liveItems(root)
  if (items.every(formatOf)) return liveEntries(root).length > 0 ? 'map' : null
  if (items.some((item) => textOf(item) !== null || formatOf(item) || isEmbed(item))) return 'text'
  return items.every((item) => isXml(typeOf(item))) ? 'xml' : 'list'
}

function isXml(value: unknown): value is SharedType {
  return value instanceof Y.XmlFragment || value instanceof Y.XmlText || value instanceof Y.XmlHook
}

function valueJson(value: unknown, cost: MarkCost): unknown {
  if (value instanceof Y.Doc) return { guid: value.guid }
  if (!(value instanceof Y.AbstractType)) return plainJson(value)
  if (isXml(value)) return xmlJson(value, cost)
  return READERS[kindOf(value)](value, cost)
}

function kindOf(nested: SharedType): RootKind {
  if (nested instanceof Y.Text) return 'text'
  return nested instanceof Y.Map ? 'map' : 'list'
}

function mapJson(type: SharedType, cost: MarkCost): JsonObject {
  const object: JsonObject = {}
  for (const [key, item] of liveEntries(type)) {
    const value = elementsOf(item).at(-1)
    if (value !== undefined) put(object, key, valueJson(value, cost))
  }
  return object
}

function listJson(type: SharedType, cost: MarkCost): unknown[] {
  const list: unknown[] = []
  for (const item of liveItems(type)) {
    for (const value of textOf(item) ?? elementsOf(item)) list.push(valueJson(value, cost))
  }
  return list
}

function textJson(type: SharedType): string {
  let text = ''
  for (const item of liveItems(type)) text += textOf(item) ?? ''
  return text
}

function xmlJson(type: SharedType, cost: MarkCost): XmlNode {
  return { type: nodeName(type), attrs: mapJson(type, cost), children: addChildren([], type, cost) }
}

function nodeName(type: SharedType): string {
  if (type instanceof Y.XmlElement) return type.nodeName
  return type instanceof Y.XmlHook ? type.hookName : '#fragment'
}

function addChildren(children: unknown[], type: SharedType, cost: MarkCost): unknown[] {
  const marks = new Marks(cost)
  let run = ''
  let attrs: JsonObject | null = null
  const endRun = (): void => {
    if (run) children.push(attrs ? { type: '#text', attrs, children: [run] } : run)
    run = ''
  }
  for (const item of liveItems(type)) {
    const [format, text] = [formatOf(item), textOf(item)]
    if (format) {
      marks.note(format.key, format.value)
      continue
    }
    if (marks.settle() || text === null) endRun()
    if (text !== null) {
      if (!run) attrs = marks.isEmpty ? null : marks.attrs()
      run += text
      continue
    }
    for (const value of elementsOf(item)) {
      if (!isXml(value) || !marks.isEmpty) {
        children.push({ type: '#embed', attrs: marks.attrs(), children: [valueJson(value, cost)] })
      } else if (isInline(value, type)) addChildren(children, value, cost)
      else children.push(xmlJson(value, cost))
    }
  }
  endRun()
  return children
}

/** To ProseMirror an XmlText only contains runs. Lexical and Slate make it a node, with attributes or inside another. */
function isInline(child: SharedType, parent: SharedType): boolean {
  return child instanceof Y.XmlText && !(parent instanceof Y.Text) && liveEntries(child).length === 0
}
