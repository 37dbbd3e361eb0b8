import { asBuffer } from '../../support/bytes.ts'
import type { JournalEntry, JournalId } from '../interfaces.ts'
import type { Sqlite } from './open.ts'

interface Rows {
  ids: number[]
  /** The id before the first, if that was trimmed. */
  trimmed: number | null
}

export interface JournalTable {
  /** Reads lazily. */
  payloads(room: string): Iterable<Uint8Array>
  readJournal(room: string, after: JournalId | null): JournalEntry[] | null
  journalHead(room: string): JournalId | null
  journalRooms(): string[]
  append(room: string, payload: Uint8Array): Omit<JournalEntry, 'payload'>
  trim(room: string, covered: JournalId): void
  release(room: string, covered: JournalId): void
}

const idOf = (row: number | null | undefined): JournalId | null => (row == null ? null : String(row))

/**
 * Stores journal entries. The index by room is in memory, so a commit touches only the table's last pages.
 * `onRollback` registers an undo of a change to that index.
 */
export function journalTable(db: Sqlite, onRollback: (undo: () => void) => void): JournalTable {
  const insert = db.prepare('INSERT INTO journal (id, room, payload) VALUES (?, ?, ?)')
  const listed = 'id IN (SELECT value FROM json_each(?))'
  const select = db.prepare(`SELECT payload FROM journal WHERE ${listed} ORDER BY id`).raw()
  const remove = db.prepare(`DELETE FROM journal WHERE ${listed}`)
  const rooms = new Map<string, Rows>()
  let lastId = 0

  function rowsOf(room: string): Rows {
    const rows = rooms.get(room) ?? { ids: [], trimmed: null }
    rooms.set(room, rows)
    return rows
  }

  function drop(room: string, rows: Rows, count: number): void {
    remove.run([JSON.stringify(rows.ids.slice(0, count))])
    if (count === rows.ids.length) rooms.delete(room)
    else rooms.set(room, { ids: rows.ids.slice(count), trimmed: rows.ids[count - 1] ?? null })
    onRollback(() => rooms.set(room, rows))
  }

  for (const row of db.prepare('SELECT id, room FROM journal ORDER BY id').raw().iterate()) {
    const [id, room] = row as [number, string]
    rowsOf(room).ids.push(id)
    lastId = id
  }

  return {
    *payloads(room) {
      for (const id of rooms.get(room)?.ids ?? []) {
        for (const [payload] of select.all([JSON.stringify([id])]) as Array<[ArrayBuffer]>)
          yield new Uint8Array(payload)
      }
    },
    readJournal(room, after) {
      const { ids, trimmed } = rooms.get(room) ?? { ids: [], trimmed: null }
      const from = after === null ? 0 : ids.lastIndexOf(Number(after)) + 1
      if (after !== null && from === 0) return null
      if (from === ids.length) return []
      return (select.all([JSON.stringify(ids.slice(from))]) as Array<[ArrayBuffer]>).map(([payload], at) => ({
        id: String(ids[from + at]),
        previous: idOf(ids[from + at - 1] ?? trimmed),
        payload: new Uint8Array(payload),
      }))
    },
    journalHead: (room) => idOf(rooms.get(room)?.ids.at(-1)),
    journalRooms: () => [...rooms.keys()],
    append(room, payload) {
      insert.run([++lastId, room, asBuffer(payload)])
      const { ids } = rowsOf(room)
      ids.push(lastId)
      onRollback(() => {
        ids.pop()
        if (ids.length === 0) rooms.delete(room)
      })
      return { id: String(lastId), previous: idOf(ids.at(-2)) }
    },
    trim(room, covered) {
      const rows = rooms.get(room)
      const before = rows?.ids.lastIndexOf(Number(covered)) ?? 0
      if (rows && before > 0) drop(room, rows, before)
    },
    release(room, covered) {
      const rows = rooms.get(room)
      if (rows?.ids.at(-1) === Number(covered)) drop(room, rows, rows.ids.length)
    },
  }
}
