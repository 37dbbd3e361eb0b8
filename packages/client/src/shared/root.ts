import * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'
import { wellFormed } from './value.ts'
import type { YType } from './yjs-internals.ts'

type Kind = 'map' | 'list' | 'text'

const CLASSES: Record<Kind, new () => YType> = { map: Y.Map, list: Y.Array, text: Y.Text }

/** Tells a root's kind. One that only others have used has no class here yet, so its content decides. */
function kindOfRoot(type: YType): string | null {
  if (type.constructor !== Y.AbstractType) {
    return Object.entries(CLASSES).find(([, Class]) => type.constructor === Class)?.[0] ?? 'XML'
  }
  for (let item = type._start; item; item = item.right) {
    if (item.content instanceof Y.ContentString) return 'text'
    if (item.content instanceof Y.ContentAny || item.content instanceof Y.ContentBinary) return 'list'
  }
  return !type._start && [...type._map.values()].some((item) => !item.deleted) ? 'map' : null
}

/** Gets or creates a document's root type, and throws if the name belongs to another kind. */
export function root(doc: Y.Doc, name: string, kind: Kind): YType {
  const key = wellFormed(name, `The name of a ${kind}`)
  const existing = doc.share.get(key)
  const actual = (existing && kindOfRoot(existing)) ?? kind
  if (actual === kind) return doc.get(key, CLASSES[kind])
  throw new SymphonyError('type_mismatch', `"${key}" is of type ${actual} in this room. Give the ${kind} another name.`)
}
