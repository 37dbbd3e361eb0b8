// Connections end with the process, so these tables are in memory: a report with no other news costs no disk write.
import { LIVE_MS, REMEMBERED_MS } from '../catalog/periods.ts'
import type { Report } from '../records.ts'
import type { Sqlite } from './open.ts'

export interface HoldTable {
  /** Also notes which rooms changed. */
  writes: { recordHolds(server: Report['server'], holds: Report['holds'], recorded: string[], now: number): void }
}

/** SQL for the holds that count, from SQL for the time. */
export function liveHoldsSql(now: string): string {
  return `holds JOIN servers ON servers.id = holds.server AND reported_at > ${now} - ${LIVE_MS}`
}

/** SQL for a room's connections, from SQL for its name and for the time. */
export function connectionsSql(room: string, now: string): string {
  return `(SELECT coalesce(sum(connections), 0) FROM ${liveHoldsSql(now)} WHERE holds.room = ${room})`
}

export function holdTable(db: Sqlite): HoldTable {
  db.exec(`CREATE TEMP TABLE servers (id TEXT PRIMARY KEY, reported_at INTEGER NOT NULL, has_left INTEGER NOT NULL,
      vitals_json TEXT NOT NULL) WITHOUT ROWID;
    CREATE TEMP TABLE holds (room TEXT, server TEXT, connections INTEGER NOT NULL, PRIMARY KEY (room, server)) WITHOUT ROWID;
    CREATE TEMP TABLE changes (room TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX temp.changes_by_age ON changes (at)`)
  const touch = db.prepare('INSERT OR REPLACE INTO servers VALUES (?, ?, ?, ?)')
  const hold = db.prepare('INSERT OR REPLACE INTO holds (room, server, connections) VALUES (?, ?, ?)')
  const release = db.prepare('DELETE FROM holds WHERE room = ? AND server = ?')
  const change = db.prepare('INSERT OR REPLACE INTO changes VALUES (?, ?)')
  const changeAll = db.prepare('INSERT OR REPLACE INTO changes SELECT room, ? FROM holds WHERE server = ?')
  const releaseAll = db.prepare('DELETE FROM holds WHERE server = ?')
  const forget = db.prepare(`DELETE FROM servers WHERE reported_at < ? - ${REMEMBERED_MS} RETURNING id`)
  return {
    writes: {
      recordHolds({ id, leaving, vitals = null }, holds, recorded, now) {
        touch.run([id, now, Number(leaving), JSON.stringify(vitals)])
        for (const room of recorded) change.run([room, now])
        for (const { room, connections } of holds) {
          change.run([room, now])
          if (connections === null) release.run([room, id])
          else hold.run([room, id, connections])
        }
        const ended = (forget.all([now]) as Array<{ id: string }>).map((server) => server.id)
        if (leaving) ended.push(id)
        for (const server of ended) {
          changeAll.run([now, server])
          releaseAll.run([server])
        }
      },
    },
  }
}
