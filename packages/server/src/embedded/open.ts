import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'libsql'
import { refuseNewer } from '../durability/newer-format.ts'
import { messageOf } from '../errors.ts'

export type Sqlite = Database.Database

/** The database's `user_version` is the number of these that have run. */
const MIGRATIONS = [
  `CREATE TABLE snapshots (room TEXT PRIMARY KEY, version INTEGER NOT NULL, bytes BLOB NOT NULL);
   CREATE TABLE journal (id INTEGER PRIMARY KEY, room TEXT NOT NULL, payload BLOB NOT NULL);`,
  // A user's text is kept as JSON, since it may hold a NUL or half a surrogate pair.
  `CREATE TABLE versions (room TEXT NOT NULL, generation INTEGER NOT NULL, id TEXT NOT NULL, name_json TEXT NOT NULL,
     created_at INTEGER NOT NULL, size_bytes INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (room, generation, id));
   CREATE TABLE revocations (user_json TEXT, room TEXT, at INTEGER NOT NULL, PRIMARY KEY (user_json, room)) WITHOUT ROWID;
   CREATE INDEX revocations_by_age ON revocations (at);
   CREATE TABLE catalog (room TEXT PRIMARY KEY, generation INTEGER NOT NULL, deleted INTEGER NOT NULL,
     size_bytes INTEGER NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL) WITHOUT ROWID;`,
  // The totals are kept by triggers, so that reading them never counts rooms.
  `ALTER TABLE catalog ADD COLUMN folded TEXT;
   CREATE TABLE catalog_totals AS SELECT count(*) AS rooms, coalesce(sum(size_bytes), 0) AS bytes FROM catalog WHERE NOT deleted;
   CREATE TRIGGER catalog_inserted AFTER INSERT ON catalog WHEN NOT new.deleted BEGIN
     UPDATE catalog_totals SET rooms = rooms + 1, bytes = bytes + new.size_bytes;
   END;
   CREATE TRIGGER catalog_updated AFTER UPDATE ON catalog BEGIN
     UPDATE catalog_totals SET rooms = rooms + old.deleted - new.deleted,
       bytes = bytes + iif(new.deleted, 0, new.size_bytes) - iif(old.deleted, 0, old.size_bytes);
   END;
   CREATE TABLE samples (at INTEGER PRIMARY KEY, connections INTEGER NOT NULL, active_rooms INTEGER NOT NULL,
     stored_rooms INTEGER NOT NULL, edits_per_second REAL NOT NULL, stored_bytes INTEGER NOT NULL, saved_ms REAL);
   CREATE TABLE room_points (room TEXT, step_ms INTEGER, at INTEGER, generation INTEGER NOT NULL,
     connections INTEGER NOT NULL, size_bytes INTEGER NOT NULL, PRIMARY KEY (room, step_ms, at)) WITHOUT ROWID;
   CREATE INDEX room_points_by_age ON room_points (step_ms, at);`,
]

export const FOLDER_FORMAT: number = MIGRATIONS.length

/** The folder's format is also in a file of its own: SQLite rewrites a crashed database just by opening and closing it. */
function markedFormat(marker: string): number {
  return existsSync(marker) ? Number.parseInt(readFileSync(marker, 'utf8'), 10) || 0 : 0
}

export function pragma(db: Sqlite, name: string): unknown {
  return (db.prepare(`PRAGMA ${name}`).raw().get() as unknown[])[0]
}

function prepare(db: Sqlite, marker: string): void {
  // The lock is the operating system's, so it ends with the process, however that ends.
  db.exec('PRAGMA locking_mode = EXCLUSIVE')
  const format = Number(pragma(db, 'user_version'))
  refuseNewer('it', format, FOLDER_FORMAT)
  // FULL syncs the log at every commit; macOS needs `fullfsync` for a sync to reach the disk.
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    PRAGMA journal_size_limit = ${16 * 2 ** 20}`)
  // Always on: a room's earlier snapshots and entries were freed long before it is deleted.
  db.exec('PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY')
  // Before the migration, so that no crash leaves a database that is newer than its mark.
  if (markedFormat(marker) !== FOLDER_FORMAT) writeFileSync(marker, `${FOLDER_FORMAT}\n`, { flush: true })
  const migrations = MIGRATIONS.slice(format).map((sql, at) => `${sql} PRAGMA user_version = ${format + at + 1};`)
  db.exec(`BEGIN EXCLUSIVE; ${migrations.join('\n')} COMMIT`)
}

/** Opens the folder's database for this process alone. Throws one line for the operator. */
export function openDatabase(dataDir: string): Sqlite {
  let db: Sqlite | undefined
  try {
    mkdirSync(dataDir, { recursive: true })
    const marker = join(dataDir, 'format')
    refuseNewer('it', markedFormat(marker), FOLDER_FORMAT)
    db = new Database(join(dataDir, 'symphony.db'), { timeout: 250 })
    prepare(db, marker)
    return db
  } catch (cause) {
    db?.close()
    const reason = messageOf(cause)
    if (reason.includes('database is locked'))
      throw new Error(`the data folder ${dataDir} is locked: another server is using it`)
    throw new Error(`the data folder ${dataDir} cannot be opened: ${reason}`)
  }
}
