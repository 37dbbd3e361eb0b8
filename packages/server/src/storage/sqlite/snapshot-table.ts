// Each room's snapshot.
import { asBuffer } from '../../support/bytes.ts'
import type { StoredSnapshot } from '../interfaces.ts'
import type { Sqlite } from './open.ts'

export interface SnapshotTable {
  readSnapshot(room: string, known: string | null): StoredSnapshot | 'unchanged' | null
  writeSnapshot(room: string, bytes: Uint8Array, expected: string | null): string | null
}

export function snapshotTable(db: Sqlite): SnapshotTable {
  const select = db.prepare('SELECT version, CAST(bytes AS BLOB) FROM snapshots WHERE room = ?').raw()
  const insert = db.prepare('INSERT INTO snapshots (room, version, bytes) VALUES (?, 1, ?) ON CONFLICT DO NOTHING')
  const update = db.prepare('UPDATE snapshots SET version = version + 1, bytes = ? WHERE room = ? AND version = ?')
  return {
    readSnapshot(room, known) {
      const row = select.get([room]) as [number, ArrayBuffer] | undefined
      if (!row) return null
      const version = String(row[0])
      return version === known ? 'unchanged' : { version, bytes: new Uint8Array(row[1]) }
    },
    writeSnapshot(room, bytes, expected) {
      const blob = asBuffer(bytes)
      const { changes } = expected === null ? insert.run([room, blob]) : update.run([blob, room, Number(expected)])
      return changes === 1 ? String(Number(expected) + 1) : null
    },
  }
}
