import * as Y from 'yjs'

type Structs = Array<Y.Item | Y.GC>

/** Below this many writers, or for a larger update, finding the update's writers costs more than it saves. */
const NARROW_FROM_WRITERS = 32
const NARROW_UP_TO_BYTES = 4096

/**
 * A document's structs, by the client that wrote them. Each Yjs transaction lists every writer's clock three times,
 * so an edit would cost more with each page load that ever edited the document. For the length of a transaction,
 * this lists only the writers whose clocks can move.
 */
export class Writers extends Map<number, Structs> {
  #only: ReadonlyMap<number, unknown> | null = null

  override forEach(visit: (structs: Structs, client: number, all: Map<number, Structs>) => void): void {
    if (!this.#only) {
      super.forEach(visit)
      return
    }
    for (const client of this.#only.keys()) {
      const structs = this.get(client)
      if (structs) visit(structs, client, this)
    }
  }

  /** Like `doc.transact`, for a transaction that applies `update` and makes no other edit. */
  static transact(doc: Y.Doc, update: Uint8Array, apply: (transaction: Y.Transaction) => void): void {
    const writers = doc.store.clients
    if (!(writers instanceof Writers) || writers.size < NARROW_FROM_WRITERS || update.length > NARROW_UP_TO_BYTES) {
      doc.transact(apply)
      return
    }
    const only = Y.parseUpdateMeta(update).from
    writers.#only = only
    try {
      doc.transact((transaction) => {
        // Deleting a shared type asks for the clocks of whoever wrote in it. The others' are as they were.
        const { beforeState } = transaction
        const listed = beforeState.get.bind(beforeState)
        beforeState.get = (client) => (only.has(client) ? listed(client) : Y.getState(doc.store, client))
        apply(transaction)
      })
    } finally {
      writers.#only = null
    }
  }
}
