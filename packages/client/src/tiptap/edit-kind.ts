// Tells what an edit did. Yjs cannot move anything, so to make a line a heading, or to split, join or wrap it, the binding
// deletes the words and inserts them again. They then look like the editing user's own, whoever wrote them.
import * as Y from 'yjs'
import { deletedItems, itemsIn, parentOf } from '../shared/yjs-internals.ts'
import type { Schema } from './editor.ts'
import { isFormat, typeOf } from './items.ts'
import { isLeaf } from './schema.ts'

/**
 * - `move`: the same words in other nodes, give or take a little, such as the `#` that made a heading.
 * - `insert-and-move`: new words that pushed the rest of a line into another node, as a paste of two paragraphs does.
 * - `replace`: words deleted and inserted in several nodes, of which a few may have been moved.
 * - `format`: marks alone.
 * - `plain`: all else, such as typing and deleting.
 */
export type EditKind = 'move' | 'insert-and-move' | 'replace' | 'format' | 'plain'

export function kindOf(transaction: Y.Transaction, schema: Schema): EditKind {
  const client = transaction.doc.clientID
  const clock = transaction.beforeState.get(client) ?? 0
  const length = (transaction.afterState.get(client) ?? 0) - clock
  const inserted = itemsIn(transaction, { client, clock, length })
  const deleted = deletedItems(transaction)
  const all = [...inserted, ...deleted]
  if (all.every(isFormat)) return 'format'
  if (inserted.length === 0 || deleted.length === 0 || new Set(all.map(parentOf)).size === 1) return 'plain'

  const added = inserted.flatMap((item) => writingIn(item, schema))
  const removed = deleted.flatMap((item) => writingIn(item, schema))
  const shared = countShared(added, removed)
  if (shared === 0) return 'plain'
  const isOneInOther = shared === Math.min(added.length, removed.length)
  if (isOneInOther && shared * 2 >= Math.max(added.length, removed.length)) return 'move'
  return shared === removed.length ? 'insert-and-move' : 'replace'
}

/** An item's characters. A leaf and all white space count as a space, since a code block turns one into the other. */
export function writingIn(item: Y.Item, schema: Schema): string[] {
  if (item.content instanceof Y.ContentString) return [...item.content.str.replace(/\s/g, ' ')]
  return isLeaf(schema, typeOf(item)) ? [' '] : []
}

/** The order is ignored, because an edit can swap two blocks. */
function countShared(first: string[], second: string[]): number {
  const counts = new Map<string, number>()
  for (const one of first) counts.set(one, (counts.get(one) ?? 0) + 1)
  return second.filter((one) => {
    const count = counts.get(one) ?? 0
    counts.set(one, count - 1)
    return count > 0
  }).length
}
