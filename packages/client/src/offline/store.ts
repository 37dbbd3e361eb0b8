// All that uses IndexedDB is reached from here. A client loads it only if it has the offline option.
import type { KeptCopy } from '../set-aside.ts'
import { BackgroundSender, type SenderHost } from './background-sender.ts'
import type { OfflineCopy } from './copy.ts'
import { copiesOf, Database, entriesOf, result } from './database.ts'
import { type CopyOwner, openCopy, shareCopy } from './windows.ts'

export interface StoreHost extends SenderHost {
  /** This user has logged out in another client. */
  loggedOut(): void
}

/** One user's offline copies of one server's rooms. */
export class OfflineStore {
  readonly sender: BackgroundSender
  readonly #database: Database

  constructor(server: string, user: string, host: StoreHost) {
    this.#database = new Database(server, user, () => host.loggedOut())
    this.sender = new BackgroundSender(this.#database, host)
    if (globalThis.indexedDB) this.sender.start()
  }

  /** `isEntered` is false for a room that is only open to send its edits. */
  open(owner: CopyOwner, isEntered: boolean): OfflineCopy {
    const copy = openCopy(this.#database, owner)
    if (isEntered) {
      this.sender.cancel(owner.name)
      this.sender.start()
      shareCopy(this.#database, owner, copy)
    }
    return copy
  }

  unsavedRooms(isSetAside: boolean): Promise<string[]> {
    return this.#database.unsavedRooms(isSetAside)
  }

  setAsideCopies(room: string): Promise<KeptCopy[]> {
    const transact = this.#database.connect()
    return transact(async (store) => {
      const found: KeptCopy[] = []
      for (const { id, reason, at = 0 } of await copiesOf(store, room)) {
        if (!reason) continue
        const entries = await result(store.getAll(entriesOf(id)))
        const erase = () =>
          transact(async (store) => {
            store.delete(entriesOf(id))
            const others = (await copiesOf(store, room)).filter((copy) => copy.id !== id)
            store.put(others, room)
          })
        found.push({
          id,
          reason,
          at,
          hasUnsaved: entries.includes(null),
          updates: () => entries.filter(Boolean),
          erase,
        })
      }
      return found
    })
  }

  erase(): Promise<void> {
    return this.#database.erase()
  }
}
