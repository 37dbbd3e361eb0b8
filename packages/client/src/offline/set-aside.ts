import { catchAndLog } from '@symphony/protocol'
import * as Y from 'yjs'
import type { SymphonyErrorCode } from '../errors.ts'
import { copiesOf, type Database, entriesOf, result } from './database.ts'

/** An offline copy that the server would not take. It is never sent again. */
export interface SetAsideCopy {
  /** `room_deleted`, `room_reset`, `over_limit`, `malformed`, `read_only`, or `offline_failed` for a damaged one. */
  reason: SymphonyErrorCode
  at: Date
  /** Its content, in a document that is connected to nothing. */
  doc: Y.Doc
  /** Erases it from this device. */
  discard(): Promise<void>
}

/** Loads each of a room's copies that were set aside, oldest first. */
export function setAsideCopies(database: Database, room: string): Promise<SetAsideCopy[]> {
  const transact = database.connect()
  return transact(async (store) => {
    const found: SetAsideCopy[] = []
    for (const { id, reason, at } of await copiesOf(store, room)) {
      if (!reason) continue
      const doc = new Y.Doc()
      // One damaged entry must not hide the rest.
      for (const entry of await result(store.getAll(entriesOf(id))))
        if (entry) catchAndLog(() => Y.applyUpdate(doc, entry))
      const discard = () =>
        transact(async (store) => {
          store.delete(entriesOf(id))
          const others = (await copiesOf(store, room)).filter((copy) => copy.id !== id)
          store.put(others, room)
        })
      found.push({ reason, at: new Date(at as number), doc, discard })
    }
    return found
  })
}
