import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'libsql'
import { messageOf } from '../errors.ts'

export type Sqlite = Database.Database

/** The database's `user_version` is the number of these that have run. */
const MIGRATIONS = [
  `CREATE TABLE snapshots (room TEXT PRIMARY KEY, version INTEGER NOT NULL, bytes BLOB NOT NULL);
   CREATE TABLE journal (id INTEGER PRIMARY KEY, room TEXT NOT NULL, payload BLOB NOT NULL);`,
]

export function pragma(db: Sqlite, name: string): unknown {
  return (db.prepare(`PRAGMA ${name}`).raw().get() as unknown[])[0]
}

function prepare(db: Sqlite): void {
  // The lock is the operating system's, so it ends with the process, however that ends.
  db.exec('PRAGMA locking_mode = EXCLUSIVE')
  const format = Number(pragma(db, 'user_version'))
  if (format > MIGRATIONS.length) {
    throw new Error(`it has format ${format}, and this release reads up to ${MIGRATIONS.length}: upgrade Symphony`)
  }
  // FULL syncs the log at every commit; macOS needs `fullfsync` for a sync to reach the disk.
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA journal_size_limit = ${16 * 2 ** 20}`)
  const migrations = MIGRATIONS.slice(format).map((sql, at) => `${sql} PRAGMA user_version = ${format + at + 1};`)
  db.exec(`BEGIN EXCLUSIVE; ${migrations.join('\n')} COMMIT`)
}

/** Opens the folder's database for this process alone. Throws one line for the operator. */
export function openDatabase(dataDir: string): Sqlite {
  let db: Sqlite | undefined
  try {
    mkdirSync(dataDir, { recursive: true })
    db = new Database(join(dataDir, 'symphony.db'), { timeout: 250 })
    prepare(db)
    return db
  } catch (cause) {
    db?.close()
    const reason = messageOf(cause)
    if (reason.includes('database is locked'))
      throw new Error(`the data folder ${dataDir} is locked: another server is using it`)
    throw new Error(`the data folder ${dataDir} cannot be opened: ${reason}`)
  }
}
