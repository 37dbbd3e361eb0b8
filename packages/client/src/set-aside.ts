import { catchAndLog } from '@symphony/protocol'
import * as Y from 'yjs'
import type { SymphonyErrorCode } from './errors.ts'

/** For each room, in IndexedDB and in memory alike. */
export const MAX_SET_ASIDE = 10

/** A copy of a room that the server would not take, or that a merge overwrote. It is never sent again. */
export interface SetAsideCopy {
  /** The code of the error that set it aside, such as `over_limit` or `overwritten`. */
  reason: SymphonyErrorCode
  at: Date
  /** False if the server had saved all of it, as when a room is compacted. */
  hasUnsaved: boolean
  /** Its content, in a document that is connected to nothing. */
  doc: Y.Doc
  /** Erases it from this device. */
  discard(): Promise<void>
}

export interface KeptCopy {
  /** That of the copy in IndexedDB, if a part of it is there. */
  id: number
  reason: SymphonyErrorCode
  at: number
  hasUnsaved: boolean
  updates(): Uint8Array[]
  /** Called when it is discarded. */
  erase?(): unknown
}

/** A client's copies that are set aside. It keeps in memory those that IndexedDB does not have. */
export class SetAsideCopies {
  readonly #inMemory = new Map<string, KeptCopy[]>()

  keep(room: string, copy: KeptCopy): void {
    this.#inMemory.set(room, [...this.#kept(room), copy].slice(-MAX_SET_ASIDE))
  }

  get rooms(): string[] {
    return [...this.#inMemory.keys()].filter((room) => this.#kept(room).length > 0)
  }

  clear(): void {
    this.#inMemory.clear()
  }

  /** Those in memory together with the stored ones, oldest first. */
  async list(room: string, inStore?: Promise<KeptCopy[]>): Promise<SetAsideCopy[]> {
    // A store that fails must not hide those in memory.
    const stored = await inStore?.catch(() => [])
    const all = [...(stored ?? []), ...this.#kept(room)].sort((a, b) => a.at - b.at)
    return [...new Map(all.map((copy) => [copy.id, copy])).values()].map(({ id, reason, at, hasUnsaved }) => {
      const doc = new Y.Doc()
      const parts = all.filter((part) => part.id === id)
      // One damaged entry must not hide the rest.
      for (const update of parts.flatMap((part) => part.updates())) catchAndLog(() => Y.applyUpdate(doc, update))
      const discard = async () => {
        const others = this.#kept(room).filter((copy) => copy.id !== id)
        this.#inMemory.set(room, others)
        for (const part of parts) await part.erase?.()
      }
      return { reason, at: new Date(at), hasUnsaved, doc, discard }
    })
  }

  #kept(room: string): KeptCopy[] {
    return this.#inMemory.get(room) ?? []
  }
}

/** Gives a function that encodes the document as it is then, and that lets go of it once it is destroyed. */
export function stateOf(live: Y.Doc): () => Uint8Array {
  let doc: Y.Doc | null = live
  let last: Uint8Array
  const state = () => (doc ? Y.encodeStateAsUpdate(doc) : last)
  doc.on('destroy', () => {
    last = state()
    doc = null
  })
  return state
}
