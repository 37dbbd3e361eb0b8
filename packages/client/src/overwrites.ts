import * as Y from 'yjs'
import { applyRemote, FROM_SERVER } from './apply-remote.ts'
import { isEqual } from './history/values.ts'
import { deletedItems, keysOf, parentOf } from './shared/yjs-internals.ts'

/**
 * Merges the server's updates, and notices when that erases what was written here offline. Nobody else has seen that
 * writing, so it can only have gone along with what it was in, or have lost to another value of its key.
 */
export class OverwriteWatch {
  readonly #doc: Y.Doc
  readonly #erased: (stateBefore: Uint8Array) => void
  /** For each writer of whom the server lacked something, how much it had. Empty once the merge is over. */
  readonly #unseenFrom = new Map<number, number>()
  /** The document before the merge, with all that was typed since. */
  #before: Uint8Array | null = null

  constructor(doc: Y.Doc, erased: (stateBefore: Uint8Array) => void) {
    this.#doc = doc
    this.#erased = erased
    doc.on('beforeObserverCalls', (transaction) => this.#check(transaction))
  }

  /** Begins a merge, and gives the writers of whom the server lacks something. */
  begin(stateVector: Uint8Array): number[] {
    this.end()
    const server = Y.decodeStateVector(stateVector)
    const { store } = this.#doc
    const lacking = [...store.clients.keys()].filter((client) => Y.getState(store, client) > (server.get(client) ?? 0))
    for (const client of lacking) this.#unseenFrom.set(client, server.get(client) ?? 0)
    return lacking
  }

  merge(update: Uint8Array): void {
    if (this.#unseenFrom.size > 0) this.#before ??= Y.encodeStateAsUpdate(this.#doc)
    applyRemote(this.#doc, [update], FROM_SERVER)
  }

  end(): void {
    this.#unseenFrom.clear()
    this.#before = null
  }

  #check(transaction: Y.Transaction): void {
    const before = this.#before
    if (transaction.origin !== FROM_SERVER) this.#before = null
    else if (before && deletedItems(transaction).some((item) => this.#isLoss(item))) {
      this.end()
      this.#erased(before)
    }
  }

  #isLoss(item: Y.Item): boolean {
    // Yjs joins a run of typing into one item, so only its end may be unseen.
    const { lastId: id, countable, content, parentSub } = item
    if (!countable || id.clock < (this.#unseenFrom.get(id.client) ?? Number.POSITIVE_INFINITY)) return false
    const winner = parentSub === null ? null : keysOf(parentOf(item)).get(parentSub)
    const isPlain = !(content instanceof Y.ContentType || content instanceof Y.ContentDoc)
    return !(isPlain && winner?.deleted === false && isEqual(content.getContent(), winner.content.getContent()))
  }
}
