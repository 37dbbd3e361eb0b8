import * as Y from 'yjs'
import type { SymphonyError, SymphonyErrorCode } from '../errors.ts'
import { type CopyRecord, copiesOf, type Database, entriesOf, result, type Transact } from './database.ts'

/** Entries are compacted into one when the rest exceed the largest by this much: some 500 small ones. */
const COMPACT_AFTER_BYTES = 1024 * 1024
const ENTRY_OVERHEAD_BYTES = 2048
const WRITE_TIMEOUT_MS = 60_000
const MAX_SET_ASIDE = 10

type Binding = Pick<CopyRecord, 'generation' | 'user'>

export interface StoredCopy extends Binding {
  updates: Uint8Array[]
  unsaved: boolean
}

/** Reads and writes a room's offline copy in IndexedDB, which other tabs may be writing too. No method throws. */
export class OfflineCopy {
  /** Whether this tab has set it aside. */
  isSetAside = false
  readonly #transact: Transact
  readonly #room: string
  readonly #doc: Y.Doc
  readonly #report: (error: SymphonyError) => void
  #id = Math.random()
  /** Writes wait for this, which is the latest `load` or `bind`. */
  #ready: Promise<unknown> | undefined
  /** Set when writing has stopped, as after a failed write, since later updates would follow a gap. */
  #stopped = false
  /** Set if `bind` failed, so that the stored edits could still be sent to a later generation. */
  #unbound = false
  /** The keys of the stored updates that the document contains, which compaction may therefore replace. */
  #updateKeys: IDBValidKey[] = []
  /** The keys of the markers that say that edits in this document are unsaved. */
  #markerKeys: IDBValidKey[] = []
  #estimatedBytes = 0
  #largestBytes = 0
  #written = 0
  /** The updates for the next write, or null if none is scheduled. */
  #batch: Uint8Array[] | null = null
  #unsaved = false

  constructor(database: Database, room: string, doc: Y.Doc, report: (error: SymphonyError) => void) {
    this.#transact = database.connect()
    this.#room = room
    this.#doc = doc
    this.#report = report
  }

  /** Reads the room's copy, or creates an empty one. */
  load(): Promise<StoredCopy | undefined> {
    return this.#runBeforeWrites(async (store) => {
      const current = await this.#findOrCreate(store)
      const range = entriesOf(this.#id)
      const [keys, entries] = await Promise.all([result(store.getAllKeys(range)), result(store.getAll(range))])
      for (const [index, key] of keys.entries()) this.#track(key, entries[index])
      return { ...current, updates: entries.filter(Boolean), unsaved: !!this.#markerKeys[0] }
    })
  }

  /**
   * Binds the copy to a generation and a user, and returns its binding, which another tab may have set first. Pass
   * `unread` if `load` was not called, because the document was already in use.
   */
  bind(generation: number, user: string | null, unread: boolean): Promise<Binding | undefined> {
    const binding = this.#runBeforeWrites<Binding>(async (store) => {
      if (unread) await this.#findOrCreate(store)
      const copies = await copiesOf(store, this.#room)
      const copy = copies.find(({ id }) => id === this.#id)
      // It was set aside and discarded meanwhile, and now belongs to no generation.
      if (!copy) return { generation: -1 }
      copy.generation ??= generation
      copy.user ??= user
      store.put(copies, this.#room)
      return copy
    })
    binding.then((bound) => {
      this.#unbound = !bound
    })
    return binding
  }

  /** Stores an update, if one is given, together with whether the document has unsaved edits. */
  write(unsaved: boolean, update?: Uint8Array): void {
    this.#unsaved = unsaved
    if (this.#unbound && !unsaved) this.#dropSaved()
    if (this.#stopped || !(update || (!unsaved && this.#markerKeys[0]))) return
    if (!this.#batch) {
      this.#batch = []
      this.#runWrite((store) => this.#flush(store))
    }
    if (update) this.#batch.push(update)
  }

  /** Marks the copy so that no later visit loads or sends it. This tab still writes to it. */
  setAside(reason: SymphonyErrorCode): void {
    if (this.isSetAside) return
    this.isSetAside = true
    // This runs ahead of the queued writes, so that entering again at once does not find this copy.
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

  async #findOrCreate(store: IDBObjectStore): Promise<CopyRecord> {
    const copies = await copiesOf(store, this.#room)
    const current = copies.find((copy) => !copy.reason) ?? { id: this.#id, generation: null }
    if (current.id === this.#id) store.put([...copies, current], this.#room)
    this.#id = current.id
    return current
  }

  /** Deletes saved edits from a copy that has no generation. This works even when the database is full. */
  #dropSaved(): void {
    this.#unbound = false
    this.#transact(async (store) => {
      if ((await copiesOf(store, this.#room)).some(({ id, generation }) => id === this.#id && generation === null))
        for (const key of [...this.#updateKeys, ...this.#markerKeys]) store.delete(key)
    }).catch(() => {
      this.#unbound = true
    })
  }

  #track(key: IDBValidKey, update: Uint8Array | null): void {
    ;(update ? this.#updateKeys : this.#markerKeys).push(key)
    this.#estimatedBytes += update ? update.length + ENTRY_OVERHEAD_BYTES : 0
    this.#largestBytes = Math.max(this.#largestBytes, update?.length ?? 0)
  }

  async #flush(store: IDBObjectStore): Promise<void> {
    let updates = this.#batch ?? []
    this.#batch = null
    const put = (entry: Uint8Array | null) => {
      // The keys sort roughly in the order of writing, which is the order that Yjs applies fastest.
      const key = [this.#id, Date.now(), this.#doc.clientID, this.#written++]
      store.put(entry, key)
      this.#track(key, entry)
    }
    // A put that throws leaves the transaction to commit, so each comes before the deletions that rely on it.
    const outdated = this.#markerKeys.splice(0)
    if (this.#unsaved) put(null)
    if (this.#estimatedBytes + updates.length * ENTRY_OVERHEAD_BYTES > 2 * this.#largestBytes + COMPACT_AFTER_BYTES) {
      updates = [Y.encodeStateAsUpdate(this.#doc)]
      outdated.push(...this.#updateKeys.splice(0))
      this.#estimatedBytes = this.#largestBytes = 0
    }
    updates.forEach(put)
    for (const key of outdated) store.delete(key)

    const copies = copiesOf(store, this.#room)
    // An explicit commit completes even if the tab closes before the requests' callbacks run.
    store.transaction.commit()
    if (!(await copies).some(({ id, reason }) => id === this.#id && (!reason || this.isSetAside))) {
      throw 'It was set aside or discarded.'
    }
  }

  #runBeforeWrites<Value>(work: (store: IDBObjectStore) => Promise<Value>): Promise<Value | undefined> {
    const done = this.#run(work)
    this.#ready = done
    return done
  }

  async #runWrite(work: (store: IDBObjectStore) => Promise<void>): Promise<void> {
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
