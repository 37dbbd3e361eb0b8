// Connections end with the process, so these tables are in memory: a report with no other news costs no disk write.
import type { Report } from '../records.ts'
import type { Sqlite } from './open.ts'

const REPORT_LIFE_MS = 20_000

export interface HoldTable {
  writes: { recordHolds(server: Report['server'], holds: Report['holds'], now: number): void }
}

/** SQL for a room's connections, from SQL for its name and for the time. */
export function connectionsSql(room: string, now: string): string {
  return `(SELECT coalesce(sum(connections), 0) FROM holds JOIN servers ON servers.id = holds.server
    WHERE holds.room = ${room} AND reported_at > ${now} - ${REPORT_LIFE_MS})`
}

export function holdTable(db: Sqlite): HoldTable {
  db.exec(`CREATE TEMP TABLE servers (id TEXT PRIMARY KEY, reported_at INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TEMP TABLE holds (room TEXT, server TEXT, connections INTEGER NOT NULL, PRIMARY KEY (room, server)) WITHOUT ROWID`)
  const touch = db.prepare('INSERT OR REPLACE INTO servers (id, reported_at) VALUES (?, ?)')
  const hold = db.prepare('INSERT OR REPLACE INTO holds (room, server, connections) VALUES (?, ?, ?)')
  const release = db.prepare('DELETE FROM holds WHERE room = ? AND server = ?')
  const leave = ['DELETE FROM holds WHERE server = ?', 'DELETE FROM servers WHERE id = ?'].map((sql) => db.prepare(sql))
  return {
    writes: {
      recordHolds({ id, leaving }, holds, now) {
        if (leaving) {
          for (const statement of leave) statement.run([id])
          return
        }
        touch.run([id, now])
        for (const { room, connections } of holds) {
          if (connections === null) release.run([room, id])
          else hold.run([room, id, connections])
        }
      },
    },
  }
}
