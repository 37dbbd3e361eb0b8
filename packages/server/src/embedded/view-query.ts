import { CHANGED_MS, LIVE_MS } from '../catalog/periods.ts'
import { type Census, MAX_ACTIVE, MAX_CHANGED, type RoomRow, type ServerRow } from '../catalog/reader.ts'
import { orderSql } from '../catalog/sql.ts'
import type { RoomSearch } from '../catalog/view.ts'
import type { CatalogRoom } from '../records.ts'
import { connectionsSql, liveHoldsSql } from './hold-table.ts'
import type { Sqlite } from './open.ts'

export interface ViewQuery {
  readCensus(now: number): Census
  readPulse(now: number): Census & { active: RoomRow[]; changed: RoomRow[] }
  readRoom(id: string, now: number): { at: number; room: RoomRow }
  searchCatalog(query: RoomSearch, now: number): { rooms: CatalogRoom[]; total: number }
}

const ACTIVE = `SELECT room FROM ${liveHoldsSql('?1')} WHERE connections > 0 GROUP BY room`
/** A room also changes when a server that holds it has been silent for too long. */
const CHANGED = `SELECT room FROM (
    SELECT * FROM (SELECT room, at FROM changes WHERE at > ?1 - ${CHANGED_MS} ORDER BY at DESC LIMIT ${MAX_CHANGED + 1})
    UNION ALL
    SELECT room, reported_at + ${LIVE_MS} FROM servers CROSS JOIN holds ON holds.server = servers.id
    WHERE ?1 - reported_at BETWEEN ${LIVE_MS} AND ${LIVE_MS + CHANGED_MS}
  ) GROUP BY room ORDER BY max(at) DESC, room LIMIT ${MAX_CHANGED + 1}`
const MATCHES = `NOT deleted AND (?1 = '' OR instr(coalesce(folded, lower(catalog.room)), ?1))`

export function viewQuery(db: Sqlite): ViewQuery {
  const totals = db.prepare(`SELECT rooms AS storedRooms, bytes AS storedBytes,
    (SELECT count(*) FROM (${ACTIVE})) AS activeRooms FROM catalog_totals`)
  const servers = db.prepare(`SELECT id, reported_at AS seenAt, has_left AS hasLeft, vitals_json AS vitals,
      coalesce(sum(connections), 0) AS connections, count(room) AS rooms
    FROM servers LEFT JOIN holds ON holds.server = servers.id GROUP BY id`)
  const active = db.prepare(`${ACTIVE} ORDER BY sum(connections) DESC, room LIMIT ${MAX_ACTIVE}`)
  const changed = db.prepare(CHANGED)
  const described = db.prepare(`SELECT value AS id, coalesce(size_bytes, 0) AS sizeBytes,
      coalesce(created_at, 0) AS createdAt, coalesce(updated_at, 0) AS updatedAt,
      CASE deleted WHEN 0 THEN 'stored' WHEN 1 THEN 'deleted' ELSE 'unknown' END AS state,
      (SELECT json_group_array(json_object('server', server, 'connections', connections))
        FROM ${liveHoldsSql('?1')} WHERE holds.room = value) AS holders
    FROM json_each(?2) LEFT JOIN catalog ON catalog.room = value ORDER BY key`)
  const count = db.prepare(`SELECT count(*) AS total FROM catalog WHERE ${MATCHES}`)

  function describe(names: string[], now: number): RoomRow[] {
    const rows = described.all([now, JSON.stringify(names)]) as Array<Omit<RoomRow, 'holders'> & { holders: string }>
    return rows.map((row) => ({ ...row, holders: JSON.parse(row.holders) }))
  }

  function readCensus(now: number): Census {
    const rows = servers.all() as Array<Omit<ServerRow, 'vitals'> & { vitals: string }>
    return {
      ...(totals.all([now])[0] as Census),
      at: now,
      servers: rows.map((row) => ({ ...row, hasLeft: Boolean(row.hasLeft), vitals: JSON.parse(row.vitals) })),
    }
  }

  const namesOf = (rows: unknown[]): string[] => (rows as Array<{ room: string }>).map(({ room }) => room)

  return {
    readCensus,
    readPulse: (now) => ({
      ...readCensus(now),
      active: describe(namesOf(active.all([now])), now),
      changed: describe(namesOf(changed.all([now])), now),
    }),
    readRoom: (id, now) => ({ at: now, room: describe([id], now)[0] as RoomRow }),
    searchCatalog(query, now) {
      // Saving waits for this thread, so connections are summed only for rooms that are held.
      const page = db.prepare(`SELECT room AS id,
          CASE WHEN room IN (SELECT room FROM holds) THEN ${connectionsSql('catalog.room', '?4')} ELSE 0 END AS connections,
          size_bytes AS sizeBytes, created_at AS createdAt, updated_at AS updatedAt
        FROM catalog WHERE ${MATCHES} ${orderSql(query)} LIMIT ?2 OFFSET ?3`)
      const { total } = count.all([query.search])[0] as { total: number }
      return { rooms: page.all([query.search, query.limit, query.offset, now]) as CatalogRoom[], total }
    },
  }
}
