import type * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'

const locked = new WeakSet<Y.Doc>()
const bundles = new WeakSet<Y.Transaction>()

/** Marks the document of a room that was left, where an edit would be lost without a word. */
export function lock(doc: Y.Doc): void {
  locked.add(doc)
}

export function unlock(doc: Y.Doc): void {
  locked.delete(doc)
}

export function assertUnlocked(doc: Y.Doc | null): void {
  if (doc && locked.has(doc)) {
    throw new SymphonyError(
      'room_left',
      'The room was left, or logged out of. Call client.enter() again, and use the room it returns.',
    )
  }
}

/** The origin stays null, which is what an app's own `Y.UndoManager` tracks. */
export function bundle<Result>(doc: Y.Doc, edit: () => Result): Result {
  assertUnlocked(doc)
  return doc.transact((transaction) => {
    bundles.add(transaction)
    return edit()
  })
}

export function isBundle(transaction: Y.Transaction): boolean {
  return bundles.has(transaction)
}

/** Whether a listener, or Yjs itself, began this transaction in answer to someone else's change. */
export function followsRemoteChange(transaction: Y.Transaction): boolean {
  const first = transaction.doc._transactionCleanups[0]
  return first !== transaction && first?.local === false
}

/** Whether a bundle is open, or listeners are being told of a change. */
export function inTransaction(doc: Y.Doc): boolean {
  return doc._transactionCleanups.length > 0
}
