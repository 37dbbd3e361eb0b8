import * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'
import { isPlainObject, kindOf } from '../json.ts'
import { SharedList } from './list.ts'
import { SharedMap } from './map.ts'
import type { SharedRecord } from './record.ts'
import { SharedType } from './shared-type.ts'
import { SharedText } from './text.ts'

// biome-ignore lint/suspicious/noExplicitAny: Yjs types are invariant in their event, so nothing narrower holds them all.
export type YType = Y.AbstractType<any>

/** A value with its shared types turned into objects, arrays and strings. */
export type Plain<V> = V extends SharedText
  ? string
  : V extends SharedMap<infer Item>
    ? { [key: string]: Plain<Item> }
    : V extends SharedList<infer Item>
      ? Plain<Item>[]
      : V extends SharedRecord<infer Fields>
        ? { [K in keyof Fields]: Plain<Fields[K]> }
        : V

const MAX_DEPTH = 100

const views = new WeakMap<YType, SharedType>()
/** Nested types that have a parent, also one that is not in a document yet. */
const placed = new WeakSet<YType>()

/** Half a surrogate pair reaches the others as U+FFFD, so it has to be that here too. */
export function wellFormed(text: string, what: string): string {
  if (typeof text !== 'string') throw new SymphonyError('invalid_argument', `${what} must be a string.`)
  return text.replace(/\p{Cs}/gu, '\uFFFD')
}

function refuse(problem: string): never {
  throw new SymphonyError('unshareable_value', `This value cannot be shared: ${problem}.`)
}

/** Yjs keeps the very object that it is given, so a later change to it would show here and nowhere else. */
function copy(value: unknown, depth: number, key?: string): unknown {
  if (typeof value === 'string') return wellFormed(value, 'A value')
  if (value == null || typeof value === 'number' || typeof value === 'boolean') return value
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? value : refuse('a BigInt is over 64 bits')
  if (value instanceof Uint8Array) return new Uint8Array(value)
  if (depth === MAX_DEPTH) refuse(`it contains itself, or is over ${MAX_DEPTH} levels deep`)
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1, key))
  if (value instanceof SharedType) refuse('a nested type goes straight into a shared map or list, not in a plain value')
  if (!isPlainObject(value)) {
    if (depth === 0 && Object.hasOwn(value, '_dEH')) refuse('it is from a second copy of Yjs. See "npm ls yjs"')
    refuse(`${key ? `"${key}"` : 'it'} is of type ${kindOf(value)}. Use JSON, a Uint8Array or a nested type`)
  }
  // The first is lost in decoding. Yjs tells a value's kind by the second.
  if (Object.hasOwn(value, '__proto__')) refuse('it has a key named "__proto__"')
  if (depth === 0 && Object.hasOwn(value, 'constructor')) refuse('it has a key named "constructor"')
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [wellFormed(name, 'A key'), copy(field, depth + 1, name)]),
  )
}

/** What to give Yjs for these values. All are checked before any is used, since Yjs cannot roll back. */
export function toYjs(values: readonly unknown[], parent: YType): unknown[] {
  const nested = new Set<YType>()
  const contents = values.map((value) => {
    if (value === undefined) refuse('it is undefined. Use null, or delete the entry')
    const type = value instanceof SharedType ? value.yjs : value
    if (!(type instanceof Y.AbstractType)) return copy(value, 0)
    if (type.doc || type === parent || placed.has(type) || nested.has(type)) {
      refuse('a nested type can be in one place only. Make a new one')
    }
    nested.add(type)
    return type
  })
  for (const type of nested) placed.add(type)
  return contents
}

function freeze(value: unknown): void {
  if (Object.isFrozen(value) || !(Array.isArray(value) || isPlainObject(value))) return
  for (const field of Object.values(Object.freeze(value))) freeze(field)
}

/** What an app gets for a value in the document: a view of a shared type, or the frozen plain value. */
export function fromYjs<V>(content: unknown): V {
  if (!(content instanceof Y.AbstractType)) {
    freeze(content)
    return content as V
  }
  let view = views.get(content)
  if (view) return view as V
  if (content instanceof Y.Map) view = new SharedMap(content)
  else if (content instanceof Y.Array) view = new SharedList(content)
  else if (content instanceof Y.Text) view = new SharedText(content)
  else return content as V
  views.set(content, view)
  return view as V
}

export function toPlain<V>(value: V): Plain<V> {
  return (value instanceof SharedType || value instanceof Y.AbstractType ? value.toJSON() : value) as Plain<V>
}
