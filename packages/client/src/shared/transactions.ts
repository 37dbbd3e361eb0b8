// Tracks which documents may still be edited, and which transactions are bundles.
import type * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'

const leftDocs = new WeakSet<Y.Doc>()
const bundles = new WeakSet<Y.Transaction>()

/** Marks the document of a room that was left, so that an edit throws instead of being silently lost. */
export function markLeft(doc: Y.Doc): void {
  leftDocs.add(doc)
}

export function markEntered(doc: Y.Doc): void {
  leftDocs.delete(doc)
}

export function assertNotLeft(doc: Y.Doc | null): void {
  if (doc && leftDocs.has(doc)) {
    throw new SymphonyError(
      'room_left',
      'The room was left, or logged out of. Call client.enter() again, and use the room it returns.',
    )
  }
}

/** Runs `edit` as one transaction. Its origin stays null, which is what an app's own `Y.UndoManager` tracks. */
export function bundle<Result>(doc: Y.Doc, edit: () => Result): Result {
  assertNotLeft(doc)
  return doc.transact((transaction) => {
    bundles.add(transaction)
    return edit()
  })
}

export function isBundle(transaction: Y.Transaction): boolean {
  return bundles.has(transaction)
}
