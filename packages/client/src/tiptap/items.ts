// Finds and copies the items of an undo step. Yjs's own undo follows a copy without regard to its length, so that it
// can delete the words next to it, and can place a copy where two clients read it differently.
import * as Y from 'yjs'
import { insertItem, itemOf, itemsOf, keysOf, parentOf, type YType } from '../shared/yjs-internals.ts'

export type IdSet = Y.Transaction['deleteSet']
type Struct = Y.Item | Y.GC

/** The element or text that an item stands for, if any. */
export function typeOf(item: Y.Item): YType | undefined {
  return item.content instanceof Y.ContentType ? item.content.type : undefined
}

export function isFormat(item: Y.Item): boolean {
  return item.content instanceof Y.ContentFormat
}

/** The nodes in an element, or the characters and format markers in a text. */
export function childrenOf(type: YType): Y.Item[] {
  return [...itemsOf(type)].filter((item) => !item.deleted)
}

export function structsIn(transaction: Y.Transaction, ids: IdSet): Struct[] {
  const structs: Struct[] = []
  Y.iterateDeletedStructs(transaction, ids, (struct) => structs.push(struct))
  return structs
}

function idRange({ client, clock }: Y.ID, length: number): IdSet {
  const ids = Y.createDeleteSet()
  ids.clients.set(client, [{ clock, len: length }])
  return ids
}

/** What stands for these items now: an item that was deleted and brought back lives on as a copy. */
export function latestCopies(transaction: Y.Transaction, ids: IdSet): Struct[] {
  return structsIn(transaction, ids).flatMap((struct) =>
    struct instanceof Y.Item && struct.redone
      ? latestCopies(transaction, idRange(struct.redone, struct.length))
      : [struct],
  )
}

/**
 * Puts a copy of a deleted item in its place, and gives that copy. It gives nothing if the item's parent is gone, or if
 * the item is an attribute whose present value may not be replaced.
 */
export function restore(
  transaction: Y.Transaction,
  item: Y.Item,
  mayReplace: (attribute: Y.Item) => boolean,
): Y.Item | undefined {
  const place = placeOf(transaction, item)
  if (!place || item.content instanceof Y.ContentDeleted) return undefined
  const { parent } = place
  const key = item.parentSub
  const left = key === null ? place.left : (keysOf(parent).get(key) ?? null)
  if (key !== null && left && !left.deleted && !mayReplace(left)) return undefined

  // The two neighbours are next to each other, so every client puts the copy in the same place.
  const [first = null] = itemsOf(parent)
  const right = key === null ? (left ? left.right : first) : null
  const copy = insertItem(transaction, parent, item.content.copy(), { left, right, key })
  copy.keep = true
  item.redone = copy.id
  return copy
}

/** Where a deleted item belongs. If its parent was brought back as a copy, that is after its nearest neighbour there. */
function placeOf(transaction: Y.Transaction, item: Y.Item): { parent: YType; left: Y.Item | null } | undefined {
  let parent = parentOf(item)
  let left = item.parentSub === null ? item.left : null
  for (let holder = itemOf(parent); holder?.deleted; holder = itemOf(parent)) {
    const parentCopy = holder.redone && Y.getItem(transaction.doc.store, holder.redone)
    const next = parentCopy instanceof Y.Item && typeOf(parentCopy)
    if (!next) return undefined
    left = nearestCopy(transaction, left)
    parent = left ? parentOf(left) : next
  }
  return { parent, left }
}

/** The end of the copy, in another parent, of `start` or else of the nearest item to its left that has one. */
function nearestCopy(transaction: Y.Transaction, start: Y.Item | null): Y.Item | null {
  for (let item = start; item; item = item.left) {
    let copy = endOfCopy(transaction, item)
    if (!copy || copy.parent === item.parent) continue
    // That copy may itself have been deleted, and brought back in the same parent.
    for (let next = endOfCopy(transaction, copy); next?.parent === copy.parent; next = endOfCopy(transaction, copy)) {
      copy = next
    }
    return copy
  }
  return null
}

function endOfCopy(transaction: Y.Transaction, { redone, length }: Y.Item): Y.Item | undefined {
  const end = redone && structsIn(transaction, idRange(redone, length)).at(-1)
  return end instanceof Y.Item ? end : undefined
}
