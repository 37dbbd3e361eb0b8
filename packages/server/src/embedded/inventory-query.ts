import { holdsEdit, isTombstone, TOMBSTONE_BYTES } from '../records/existence.ts'
import { compareNames } from '../records/order.ts'
import type { JournalTable } from './journal-table.ts'
import { IN_NAME_RANGE, type NameRange, rangeParameters } from './name-range.ts'
import type { Sqlite } from './open.ts'

export interface InventoryQuery {
  /** The next names in either table. Those that do not exist are given too, so that a page's work is bounded. */
  listStored(range: NameRange): Array<{ room: string; exists: boolean }>
}

export function inventoryQuery(db: Sqlite, journal: JournalTable): InventoryQuery {
  const ifSmall = `CASE WHEN length(bytes) < ${TOMBSTONE_BYTES} THEN CAST(bytes AS BLOB) END`
  const select = db.prepare(`SELECT room, ${ifSmall} FROM snapshots WHERE ${IN_NAME_RANGE}`).raw()
  return {
    listStored(range) {
      const { prefix, after, limit } = range
      const rows = select.all(rangeParameters(range)) as Array<[string, ArrayBuffer | null]>
      const snapshots = new Map(rows.map(([room, small]) => [room, !(small && isTombstone(new Uint8Array(small)))]))
      const last = rows[limit - 1]?.[0]
      const inRange = (room: string): boolean =>
        room.startsWith(prefix) && compareNames(room, after) > 0 && (!last || compareNames(room, last) < 0)
      return [...new Set([...snapshots.keys(), ...journal.reads.journalRooms().filter(inRange)])]
        .sort(compareNames)
        .slice(0, limit)
        .map((room) => ({ room, exists: snapshots.get(room) ?? holdsEdit(journal.payloads(room), 0) }))
    },
  }
}
