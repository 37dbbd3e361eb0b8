// Typed access to the private state of Yjs's types and transactions.
import type * as Y from 'yjs'

// biome-ignore lint/suspicious/noExplicitAny: Yjs types are invariant in their event, so nothing narrower holds them all.
export type YType = Y.AbstractType<any>

/** The content of a map or list that is not in a document yet, which Yjs's own methods cannot read. Else null. */
export function prelimContentOf<Draft>(type: YType): Draft | null {
  return (type as unknown as { _prelimContent: Draft | null })._prelimContent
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
