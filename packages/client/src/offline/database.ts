import { SymphonyError, type SymphonyErrorCode } from '../errors.ts'

/** The format of what is stored. IndexedDB refuses to open a newer one, which thus stays untouched. */
const FORMAT = 1
const STORE = 'copies'
/** How long to wait for IndexedDB by default. A room then goes on without its copy. */
const TIMEOUT_MS = 5_000

/**
 * Describes one offline copy. The store keeps a list of these under the room's name, and a copy's entries under `[id,
 * …]`: updates, and a `null` marker for each tab with unsaved edits. No entry is ever changed, so tabs write without
 * reading and cannot overwrite each other.
 */
export interface CopyRecord {
  id: number
  /** Null until a tab has connected to the room. Until then the copy contains nothing from the server. */
  generation: number | null
  /** The user whose token first connected with this copy. */
  user?: string | null
  /** Why and when it was set aside. All but at most one of a room's copies have these. */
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

/** Runs `work` with a timeout, since a frozen tab can block IndexedDB for ever. */
function withTimeout<Value>(timeoutMs: number, work: () => Promise<Value>): Promise<Value> {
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

/** The IndexedDB database of one user's copies of one server's rooms. It opens on first use. */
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

  /**
   * Returns a function that runs transactions. It never reopens, so a late write cannot recreate an erased database.
   */
  connect(): Transact {
    const forget = () => {
      if (this.#opened === opened) this.#opened = undefined
    }
    const opened: Promise<IDBDatabase> = this.#opened ?? this.#open(forget)
    this.#opened = opened
    opened.catch(forget)
    return (work, timeoutMs = TIMEOUT_MS) =>
      withTimeout(timeoutMs, async () => {
        const transaction = (await opened).transaction(STORE, 'readwrite')
        const committed = new Promise((resolve, reject) => {
          transaction.oncomplete = resolve
          transaction.onabort = () => reject(transaction.error)
        })
        return (await Promise.all([work(transaction.objectStore(STORE)), committed]))[0]
      })
  }

  erase(): Promise<void> {
    return withTimeout(TIMEOUT_MS, async () => {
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
    // Closing on request keeps this tab from blocking another tab that deletes the database.
    database.onversionchange = database.onclose = () => {
      database.close()
      closed()
    }
    return database
  }
}
