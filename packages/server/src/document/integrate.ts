// The one place that hands updates to Yjs.
import { MalformedError } from '@symphony/protocol'
import * as Y from 'yjs'
import { Refusal } from '../errors.ts'
import { Writers } from './writers.ts'

/** The part of an update that waits for something that the document lacks. */
export interface Remainder {
  update: Uint8Array
  /** It is worth another try once the document holds any of these clients' clocks. */
  waitsFor: Map<number, number>
}

export interface Integration {
  /** What changed, encoded by Yjs itself; null if nothing did. */
  change: Uint8Array | null
  remainder: Remainder | null
}

let captured: Uint8Array | null = null

/** One listener for every document: adding it again costs nothing. */
function capture(change: Uint8Array): void {
  captured = change
}

export function emptyDoc(): Y.Doc {
  const doc = new Y.Doc({ guid: 'room' })
  doc.store.clients = new Writers()
  return doc
}

/**
 * Applies an update in a transaction of its own, and leaves nothing pending inside the document, where it would
 * blow up in someone else's transaction. After a throw the document is half changed and must be thrown away.
 */
export function integrate(doc: Y.Doc, update: Uint8Array, maxNesting: number): Integration {
  captured = null
  const roots = doc.share.size
  doc.on('update', capture)
  Writers.transact(doc, update, (transaction) => {
    applyUnobserved(transaction, [update])
    checkNewItems(transaction, maxNesting)
  })
  const change = captured
  captured = null
  const remainder = takeRemainder(doc)
  if (doc.share.size > roots) forgetEmptyRoots(doc)
  return { change, remainder }
}

/** Makes a document of updates that were integrated before, in that order. */
export function assemble(updates: readonly Uint8Array[]): Y.Doc {
  const doc = emptyDoc()
  doc.transact((transaction) => applyUnobserved(transaction, updates))
  if (doc.store.pendingStructs || doc.store.pendingDs) throw new MalformedError('a document has a gap')
  return doc
}

function applyUnobserved(transaction: Y.Transaction, updates: readonly Uint8Array[]): void {
  for (const update of updates) Y.applyUpdate(transaction.doc, update)
  // Nobody observes a server's document. This spares the events, and keeps Yjs from tidying rich text,
  // which would be an edit of the server's own.
  transaction.changed.clear()
}

function checkNewItems({ doc, beforeState }: Y.Transaction, maxNesting: number): void {
  doc.store.clients.forEach((structs, client) => {
    const before = beforeState.get(client) ?? 0
    for (let at = structs.length - 1; at >= 0; at--) {
      const struct = structs[at] as Y.Item | Y.GC
      if (struct.id.clock < before) break
      if (struct instanceof Y.Item) checkItem(struct, maxNesting)
    }
  })
}

function checkItem(item: Y.Item, maxNesting: number): void {
  if (!isSibling(item, item.left) || !isSibling(item, item.right)) {
    throw new MalformedError('an item has a neighbour in another shared type')
  }
  if (item.deleted) return
  // Yjs deletes only the last item of a key, and throws when it collects a map that still has a live one.
  if (item.parentSub !== null && (item.length !== 1 || item.right !== null)) {
    throw new MalformedError('a map entry is split')
  }
  if (item.content instanceof Y.ContentType) checkNesting(item, maxNesting)
}

function isSibling(item: Y.Item, other: Y.Item | null): boolean {
  return other === null || (other.parent === item.parent && other.parentSub === item.parentSub)
}

function checkNesting(item: Y.Item, maxNesting: number): void {
  let depth = 0
  for (let at: Y.Item | null = item; at; at = (at.parent as Y.AbstractType<unknown>)._item) {
    if (++depth > maxNesting)
      throw new Refusal('over_limit', `shared types are past the nesting limit of ${maxNesting}`)
  }
}

function takeRemainder({ store }: Y.Doc): Remainder | null {
  const { pendingStructs, pendingDs } = store
  if (!pendingStructs && !pendingDs) return null
  store.pendingStructs = null
  store.pendingDs = null
  const waitsFor = pendingStructs?.missing ?? new Map<number, number>()
  for (const [client, ranges] of pendingDs ? Y.decodeUpdateV2(pendingDs).ds.clients : []) {
    for (const { clock } of ranges) waitsFor.set(client, Math.min(clock, waitsFor.get(client) ?? clock))
  }
  // Structs and deletions stay together: a run of overwritten map values is valid only along with its deletion.
  const parts = [pendingStructs?.update, pendingDs].filter((part) => part != null)
  return { update: Y.convertUpdateFormatV2ToV1(Y.mergeUpdatesV2(parts)), waitsFor }
}

/** Yjs makes a root for every name that it reads, even in a struct that it then skips. */
function forgetEmptyRoots(doc: Y.Doc): void {
  for (const [name, root] of doc.share) if (root._start === null && root._map.size === 0) doc.share.delete(name)
}
