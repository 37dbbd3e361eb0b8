// Values as they were at one moment, to compare with later and to bring back.
import * as Y from 'yjs'
import { type Content, itemsOf, keysOf, type Span, spanOf, type YType } from '../shared/yjs-internals.ts'

export type Attributes = Readonly<Record<string, unknown>>

/** A key's value, or a run of a list or a text. */
export interface Value {
  span: Span
  content: Content
  /** What was in it, if it is a nested type. */
  nested?: { type: YType; keys: Map<string, Value>; runs: Value[] }
}

/** The document as it is now, or as it was before a transaction. */
export interface Moment {
  /** Whether the item was written after this moment. */
  isLater(item: Y.Item): boolean
  /** Whether it was there, and not deleted. */
  has(item: Y.Item): boolean
}

export const NOW: Moment = { isLater: () => false, has: (item) => !item.deleted }

export function copyValue(item: Y.Item, moment: Moment): Value {
  const { content } = item
  if (!(content instanceof Y.ContentType)) {
    // Yjs changes an item's content in place when it cuts or joins items.
    return { span: spanOf(item), content: content instanceof Y.ContentDoc ? content : content.copy() }
  }
  const { type } = content
  const keys = new Map<string, Value>()
  for (const key of keysOf(type).keys()) {
    const value = copyKey(type, key, moment)
    if (value) keys.set(key, value)
  }
  const runs = [...itemsOf(type)].filter(moment.has).map((run) => copyValue(run, moment))
  return { span: spanOf(item), content, nested: { type, keys, runs } }
}

/** Undefined if the key had no value. */
export function copyKey(type: YType, key: string, moment: Moment): Value | undefined {
  let item = keysOf(type).get(key) ?? null
  while (item && moment.isLater(item)) item = item.left
  return item && moment.has(item) ? copyValue(item, moment) : undefined
}

/** The formats that hold after this content, given those before it. */
export function formatsAfter(content: Content, attributes: Attributes): Attributes {
  if (!(content instanceof Y.ContentFormat)) return attributes
  const { [content.key]: _ended, ...others } = attributes
  return content.value === null ? others : { ...others, [content.key]: content.value }
}

/** Whether two values have the same content, whoever wrote them. */
export function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  return isEqual(a && plainOf(a), b && plainOf(b))
}

/** Deep equality. That of lib0 takes NaN for unequal to itself, and a write of NaN is one that users want to undo. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  if (!(a && b && typeof a === 'object' && typeof b === 'object') || Array.isArray(a) !== Array.isArray(b)) return false
  const entries = Object.entries(a)
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, value]) => Object.hasOwn(b, key) && isEqual(value, (b as Attributes)[key]))
  )
}

/** A value's elements as plain data, which does not depend on how Yjs has cut it into items. */
function plainOf({ content, nested }: Value): unknown[] {
  if (content instanceof Y.ContentDoc) return [{ guid: content.doc.guid }]
  if (!nested) return content.getContent()
  const keys = Object.fromEntries(Array.from(nested.keys, ([key, value]) => [key, plainOf(value)]))
  const parts: Array<{ attributes: Attributes; runs: unknown[][] }> = []
  let attributes: Attributes = {}
  for (const run of nested.runs) {
    attributes = formatsAfter(run.content, attributes)
    if (!run.content.isCountable()) continue
    if (!isEqual(attributes, parts.at(-1)?.attributes)) parts.push({ attributes, runs: [] })
    parts.at(-1)?.runs.push(plainOf(run))
  }
  return [[nested.type.constructor, keys, parts.map(({ attributes, runs }) => [attributes, runs.flat()])]]
}
