import { CHANGED_MS, LIVE_MS, ROOMS_PER_SAMPLE, SPANS } from '../catalog/periods.ts'
import { type Census, type RoomPoint, sampleRow } from '../catalog/reader.ts'
import { expiredSql, inSpanSql, STEPS_SQL, samplesSql } from '../catalog/sql.ts'
import type { Span, Totals } from '../catalog/view.ts'
import { connectionsSql } from './hold-table.ts'
import type { Sqlite } from './open.ts'

export interface HistoryTable {
  reads: {
    readSamples(span: Span, now: number): Array<Totals & { at: number }>
    readPoints(room: string, span: Span, now: number): RoomPoint[]
  }
  writes: { takeSample(now: number): void }
}

const WAITING = `SELECT room FROM changes ORDER BY at, room LIMIT ${ROOMS_PER_SAMPLE}`

export function historyTable(db: Sqlite, readCensus: (now: number) => Census): HistoryTable {
  // The connections that were last noted ended with the process before this one.
  db.exec(`INSERT INTO changes SELECT room, 0 FROM (
    SELECT room, max(at), connections FROM room_points WHERE step_ms = ${SPANS.day.stepMs} GROUP BY room
  ) WHERE connections > 0`)
  const sample = db.prepare('INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?, ?, ?)')
  const upkeep = [
    `INSERT OR REPLACE INTO room_points
     SELECT noted.room, step_ms, ?1 - ?1 % step_ms, coalesce(generation, 0), ${connectionsSql('noted.room', '?1')},
       coalesce(size_bytes, 0)
     FROM (
       SELECT * FROM (${WAITING})
       UNION SELECT room FROM servers CROSS JOIN holds ON holds.server = servers.id WHERE reported_at <= ?1 - ${LIVE_MS}
     ) AS noted LEFT JOIN catalog USING (room) CROSS JOIN (${STEPS_SQL})
     WHERE deleted IS NOT 1`,
    `DELETE FROM changes WHERE at <= ?1 - ${CHANGED_MS} AND room IN (${WAITING})`,
    `DELETE FROM samples WHERE at <= ?1 - ${SPANS.day.lengthMs}`,
    `DELETE FROM room_points WHERE (room, step_ms, at) IN (
       SELECT room, step_ms, at FROM room_points WHERE ${expiredSql('?1')} LIMIT ${3 * ROOMS_PER_SAMPLE}
     )`,
  ].map((sql) => db.prepare(sql))

  return {
    reads: {
      readSamples: (span, now) =>
        db.prepare(samplesSql('samples', span, '?1')).all([now]) as Array<Totals & { at: number }>,
      readPoints: (room, span, now) =>
        db
          .prepare(`SELECT at, connections, size_bytes AS sizeBytes FROM room_points
            WHERE room = ?1 AND generation = coalesce((SELECT generation FROM catalog WHERE room = ?1), 0)
              AND ${inSpanSql(span, '?2')}
            ORDER BY at + step_ms`)
          .all([room, now]) as RoomPoint[],
    },
    writes: {
      takeSample(now) {
        sample.run(sampleRow(readCensus(now)))
        for (const statement of upkeep) statement.run([now])
      },
    },
  }
}
