import * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'
import { fromYjs, rootMapView } from './collections.ts'
import { wellFormed } from './value.ts'
import { itemsOf, keysOf, type YType } from './yjs-internals.ts'

type Kind = 'map' | 'ordered map' | 'list' | 'text'

const CLASSES: Record<Exclude<Kind, 'ordered map'>, new () => YType> = { map: Y.Map, list: Y.Array, text: Y.Text }

/** Tells a root's kind. One that only others have used has no class here yet, so its content decides. */
function kindOfRoot(type: YType): string | null {
  if (type.constructor !== Y.AbstractType) {
    return Object.entries(CLASSES).find(([, Class]) => type.constructor === Class)?.[0] ?? 'XML'
  }
  for (const { content } of itemsOf(type)) {
    if (content instanceof Y.ContentString) return 'text'
    if (content instanceof Y.ContentAny || content instanceof Y.ContentBinary) return 'list'
  }
  return itemsOf(type).next().done && [...keysOf(type).values()].some((item) => !item.deleted) ? 'map' : null
}

/** The view of a document's root type, which is created if need be. Throws if the name belongs to another kind. */
export function root<View>(doc: Y.Doc, name: string, kind: Kind): View {
  const key = wellFormed(name, `The name of a ${kind}`)
  const stored = kind === 'ordered map' ? 'map' : kind
  const existing = doc.share.get(key)
  let actual = (existing && kindOfRoot(existing)) ?? stored
  if (actual === stored) {
    const type = doc.get(key, CLASSES[stored])
    const view = type instanceof Y.Map ? rootMapView(type, kind !== stored) : fromYjs(type)
    if (view) return view as View
    if (kind === stored) actual = 'ordered map'
  }
  throw new SymphonyError('type_mismatch', `"${key}" is of type ${actual} in this room. Give the ${kind} another name.`)
}
