import { SymphonyError, type SymphonyErrorCode } from '../errors.ts'

/** The format of what is stored. IndexedDB refuses to open a newer one, which thus stays untouched. */
const FORMAT = 1
const STORE = 'copies'
/** A room waits this long for its copy, and then goes on without. */
const PATIENCE_MS = 5_000

/**
 * Under a room's name is the list of its copies. Under `[id, …]` are one copy's entries: updates, and a `null` for each
 * tab's unsaved edits. No entry is ever changed, so tabs write without reading and cannot overwrite each other.
 */
export interface CopyRecord {
  id: number
  /** Null until a tab has met the room. Until then the copy holds nothing from the server. */
  generation: number | null
  /** Whose token first brought it to the room. */
  user?: string | null
  /** Why and when it was set aside. At most one copy of a room was not. */
  reason?: SymphonyErrorCode
  at?: number
}

export const entriesOf = (id: number): IDBKeyRange => IDBKeyRange.bound([id], [id, []])

export const offlineFailed = (cause: unknown): SymphonyError =>
  new SymphonyError('offline_failed', `The offline copy cannot be used: ${cause}`, { cause })

export function result<Value>(request: IDBRequest<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })
}

export async function copiesOf(store: IDBObjectStore, room: string): Promise<CopyRecord[]> {
  return (await result(store.get(room))) ?? []
}

/** IndexedDB can be kept waiting for ever, as by a frozen tab. */
function within<Value>(timeoutMs: number, work: () => Promise<Value>): Promise<Value> {
  let timer: ReturnType<typeof setTimeout>
  return new Promise<Value>((resolve, reject) => {
    timer = setTimeout(reject, timeoutMs, 'IndexedDB does not answer.')
    work().then(resolve, reject)
  })
    .catch((cause) => Promise.reject(offlineFailed(cause)))
    .finally(() => clearTimeout(timer))
}

/** Runs `work` as one transaction, after those asked for earlier, and resolves once it is committed. */
export type Transact = <Value>(work: (store: IDBObjectStore) => Promise<Value>, timeoutMs?: number) => Promise<Value>

/** One user's copies of one server's rooms. It opens nothing until it is used. */
export class Database {
  readonly #name: string
  readonly #loggedOut: () => void
  #opened: Promise<IDBDatabase> | undefined
  #channel: BroadcastChannel | undefined

  /** `loggedOut` is called when another client of this user logs out, in any tab. */
  constructor(serverUrl: string, user: string, loggedOut: () => void) {
    this.#name = `symphony ${serverUrl} ${user}`
    this.#loggedOut = loggedOut
  }

  /** The result fails for good once its connection is closed, so that no late write brings back an erased database. */
  connect(): Transact {
    const forget = () => {
      if (this.#opened === opened) this.#opened = undefined
    }
    const opened: Promise<IDBDatabase> = this.#opened ?? this.#open(forget)
    this.#opened = opened
    opened.catch(forget)
    return (work, timeoutMs = PATIENCE_MS) =>
      within(timeoutMs, async () => {
        const transaction = (await opened).transaction(STORE, 'readwrite')
        const committed = new Promise((resolve, reject) => {
          transaction.oncomplete = resolve
          transaction.onabort = () => reject(transaction.error)
        })
        return (await Promise.all([work(transaction.objectStore(STORE)), committed]))[0]
      })
  }

  erase(): Promise<void> {
    return within(PATIENCE_MS, async () => {
      if (!globalThis.indexedDB) return
      this.#tabs().postMessage(null)
      this.#opened = undefined
      await result(indexedDB.deleteDatabase(this.#name))
    })
  }

  #tabs(): BroadcastChannel {
    this.#channel ??= new BroadcastChannel(this.#name)
    this.#channel.onmessage = this.#loggedOut
    return this.#channel
  }

  async #open(closed: () => void): Promise<IDBDatabase> {
    const request = indexedDB.open(this.#name, FORMAT)
    this.#tabs()
    request.onupgradeneeded = () => request.result.createObjectStore(STORE)
    const database = await result(request).catch((error) => {
      throw error?.name === 'VersionError' ? 'A newer release of the SDK wrote it.' : error
    })
    // This tab must not hold up an erasure.
    database.onversionchange = database.onclose = () => {
      database.close()
      closed()
    }
    return database
  }
}
