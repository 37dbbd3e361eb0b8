import * as Y from 'yjs'
import type { SymphonyError, SymphonyErrorCode } from '../errors.ts'
import { type CopyRecord, copiesOf, type Database, entriesOf, result, type Transact } from './database.ts'

/** Entries are folded into one when they outweigh the largest by this much: some 500 small ones. */
const SLACK_BYTES = 1024 * 1024
const ENTRY_BYTES = 2048
const WRITE_TIMEOUT_MS = 60_000
const MAX_SET_ASIDE = 10

type Binding = Pick<CopyRecord, 'generation' | 'user'>

export interface Stored extends Binding {
  updates: Uint8Array[]
  unsaved: boolean
}

/** Keeps one document in a room's offline copy, which other tabs may be writing too. No method throws. */
export class Copy {
  /** Whether this tab has set it aside. */
  aside = false
  readonly #transact: Transact
  readonly #room: string
  readonly #doc: Y.Doc
  readonly #report: (error: SymphonyError) => void
  #id = Math.random()
  /** Writes wait for the load and the claim. */
  #ready: Promise<unknown> | undefined
  /** After a failed write, later ones would follow a gap. */
  #stopped = false
  /** The claim failed, so what is stored could still enter a later generation. */
  #unbound = false
  /** The entries that the document holds, and that can thus be replaced by it. */
  #keys: IDBValidKey[] = []
  /** The marks of unsaved edits that the document holds. */
  #marks: IDBValidKey[] = []
  #weight = 0
  #largest = 0
  #written = 0
  /** What the next write brings, if one is due. */
  #batch: Uint8Array[] | null = null
  #unsaved = false

  constructor(database: Database, room: string, doc: Y.Doc, report: (error: SymphonyError) => void) {
    this.#transact = database.connect()
    this.#room = room
    this.#doc = doc
    this.#report = report
  }

  /** Reads the room's copy, or begins one. */
  load(): Promise<Stored | undefined> {
    return this.#first(async (store) => {
      const current = await this.#begin(store)
      const range = entriesOf(this.#id)
      const [keys, entries] = await Promise.all([result(store.getAllKeys(range)), result(store.getAll(range))])
      for (const [index, key] of keys.entries()) this.#hold(key, entries[index])
      return { ...current, updates: entries.filter(Boolean), unsaved: !!this.#marks[0] }
    })
  }

  /**
   * Binds the copy to a generation and a user, and gives those that it has now: another tab may have been first.
   * `unread` takes the place of `load`, for a document that is already in use.
   */
  claim(generation: number, user: string | null, unread: boolean): Promise<Binding | undefined> {
    const claimed = this.#first<Binding>(async (store) => {
      if (unread) await this.#begin(store)
      const copies = await copiesOf(store, this.#room)
      const copy = copies.find(({ id }) => id === this.#id)
      // It was set aside and discarded meanwhile, and now belongs to no generation.
      if (!copy) return { generation: -1 }
      copy.generation ??= generation
      copy.user ??= user
      store.put(copies, this.#room)
      return copy
    })
    claimed.then((bound) => {
      this.#unbound = !bound
    })
    return claimed
  }

  /** Stores an update, if one is given, together with whether the document has unsaved edits. */
  write(unsaved: boolean, update?: Uint8Array): void {
    this.#unsaved = unsaved
    if (this.#unbound && !unsaved) this.#dropSaved()
    if (this.#stopped || !(update || (!unsaved && this.#marks[0]))) return
    if (!this.#batch) {
      this.#batch = []
      this.#later((store) => this.#flush(store))
    }
    if (update) this.#batch.push(update)
  }

  /** No later visit will load or send the copy. This one still adds to it. */
  setAside(reason: SymphonyErrorCode): void {
    if (this.aside) return
    this.aside = true
    // Not after the waiting writes: entering again at once must not find this copy.
    this.#run(async (store) => {
      const copies = await copiesOf(store, this.#room)
      for (const copy of copies)
        if (copy.id === this.#id && !copy.reason) Object.assign(copy, { reason, at: Date.now() })
      for (const { id } of copies.splice(0, copies.length - MAX_SET_ASIDE)) store.delete(entriesOf(id))
      store.put(copies, this.#room)
    })
  }

  stop(): void {
    this.#stopped = true
  }

  async #begin(store: IDBObjectStore): Promise<CopyRecord> {
    const copies = await copiesOf(store, this.#room)
    const current = copies.find((copy) => !copy.reason) ?? { id: this.#id, generation: null }
    if (current.id === this.#id) store.put([...copies, current], this.#room)
    this.#id = current.id
    return current
  }

  /** Takes what the server now has out of a copy with no generation. A full database still allows deleting. */
  #dropSaved(): void {
    this.#unbound = false
    this.#transact(async (store) => {
      if ((await copiesOf(store, this.#room)).some(({ id, generation }) => id === this.#id && generation === null))
        for (const key of [...this.#keys, ...this.#marks]) store.delete(key)
    }).catch(() => {
      this.#unbound = true
    })
  }

  #hold(key: IDBValidKey, update: Uint8Array | null): void {
    ;(update ? this.#keys : this.#marks).push(key)
    this.#weight += update ? update.length + ENTRY_BYTES : 0
    this.#largest = Math.max(this.#largest, update?.length ?? 0)
  }

  async #flush(store: IDBObjectStore): Promise<void> {
    let updates = this.#batch ?? []
    this.#batch = null
    const put = (entry: Uint8Array | null) => {
      // Roughly in the order written, which Yjs applies fastest.
      const key = [this.#id, Date.now(), this.#doc.clientID, this.#written++]
      store.put(entry, key)
      this.#hold(key, entry)
    }
    // A put that throws leaves the transaction to commit, so each comes before the deletions that rely on it.
    const outdated = this.#marks.splice(0)
    if (this.#unsaved) put(null)
    if (this.#weight + updates.length * ENTRY_BYTES > 2 * this.#largest + SLACK_BYTES) {
      updates = [Y.encodeStateAsUpdate(this.#doc)]
      outdated.push(...this.#keys.splice(0))
      this.#weight = this.#largest = 0
    }
    updates.forEach(put)
    for (const key of outdated) store.delete(key)

    const copies = copiesOf(store, this.#room)
    // The tab may be closing, and not be there to hear of each request.
    store.transaction.commit()
    if (!(await copies).some(({ id, reason }) => id === this.#id && (!reason || this.aside))) {
      throw 'It was set aside or discarded.'
    }
  }

  #first<Value>(work: (store: IDBObjectStore) => Promise<Value>): Promise<Value | undefined> {
    const done = this.#run(work)
    this.#ready = done
    return done
  }

  async #later(work: (store: IDBObjectStore) => Promise<void>): Promise<void> {
    await this.#ready
    if (!this.#stopped) await this.#run(work, WRITE_TIMEOUT_MS)
  }

  #run<Value>(work: (store: IDBObjectStore) => Promise<Value>, timeoutMs?: number): Promise<Value | undefined> {
    return this.#transact(work, timeoutMs).catch((error) => {
      if (!this.#stopped) this.#report(error)
      this.stop()
      return undefined
    })
  }
}
