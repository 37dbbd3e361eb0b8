import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '@symphony/testkit'
import Database from 'libsql'

/** Runs a query on a copy of the embedded store, since a running server keeps its own locked. */
export function query<Row>(dataDir: string, sql: string, ...parameters: unknown[]) {
  const copy = tempDir()
  cpSync(dataDir, copy, { recursive: true })
  const database = new Database(join(copy, 'symphony.db'))
  try {
    return database.prepare(sql).all(parameters) as Row[]
  } finally {
    database.close()
  }
}

export function storedJournal(dataDir: string, room: string) {
  const rows = query<{ payload: ArrayBuffer }>(dataDir, 'SELECT payload FROM journal WHERE room = ? ORDER BY id', room)
  return rows.map(({ payload }) => Buffer.from(payload))
}

export function storedSnapshot(dataDir: string, room: string) {
  const [row] = query<{ bytes: ArrayBuffer }>(dataDir, 'SELECT bytes FROM snapshots WHERE room = ?', room)
  return row && Buffer.from(row.bytes)
}

/** Overwrites a snapshot, while no server runs. */
export function replaceSnapshot(dataDir: string, room: string, bytes: Buffer) {
  const database = new Database(join(dataDir, 'symphony.db'))
  // No prepared statement: one would keep the file open, and locked, until it is collected.
  const name = `CAST(x'${Buffer.from(room).toString('hex')}' AS TEXT)`
  database.exec(`UPDATE snapshots SET bytes = x'${bytes.toString('hex')}' WHERE room = ${name}`)
  database.close()
}
