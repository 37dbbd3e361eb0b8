// Samples the catalog's history. The first server to find a sample due takes it, and never waits for a lock.
import type { ClientBase } from 'pg'
import { CHANGED_MS, LIVE_MS, ROOMS_PER_SAMPLE, SAMPLE_MS, SPANS } from '../catalog/periods.ts'
import { sampleRow } from '../catalog/reader.ts'
import { expiredSql, STEPS_SQL } from '../catalog/sql.ts'
import { ago, LIVE_COUNTS, NOW_MS, readRawTotals } from './reader.ts'

/** "SYMS" in ASCII. */
const SAMPLE_LOCK = 0x53_59_4d_53

const SAMPLE_ROOMS = `WITH waiting AS MATERIALIZED (SELECT server, room FROM symphony_changes ORDER BY at LIMIT ${ROOMS_PER_SAMPLE}),
  done AS (
    DELETE FROM symphony_changes WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM symphony_changes
      WHERE at <= ${ago(CHANGED_MS)} AND ((server, room) IN (SELECT * FROM waiting)) IS TRUE FOR UPDATE SKIP LOCKED
    ))
  )
  INSERT INTO symphony_room_points
  SELECT noted.room, step_ms, ${NOW_MS} / step_ms * step_ms, coalesce(generation, 0), connections, coalesce(size_bytes, 0)
  FROM (
    SELECT room FROM waiting
    UNION SELECT room FROM symphony_holds JOIN symphony_servers ON id = server WHERE reported_at <= ${ago(LIVE_MS)}
  ) AS noted
  LEFT JOIN LATERAL (SELECT * FROM symphony_rooms WHERE id = noted.room LIMIT 1) AS stored ON true
  CROSS JOIN LATERAL (SELECT coalesce(sum(connections), 0) AS connections FROM ${LIVE_COUNTS} WHERE room = noted.room) AS held
  CROSS JOIN (${STEPS_SQL}) AS steps
  WHERE deleted IS NOT TRUE
  ON CONFLICT (room, step_ms, at) DO UPDATE SET
    generation = excluded.generation, connections = excluded.connections, size_bytes = excluded.size_bytes`

const CLEAN_UP = `WITH parts AS (DELETE FROM symphony_totals RETURNING *)
  INSERT INTO symphony_totals SELECT coalesce(sum(rooms), 0), coalesce(sum(bytes), 0) FROM parts;
  DELETE FROM symphony_samples WHERE at <= ${NOW_MS} - ${SPANS.day.lengthMs};
  DELETE FROM symphony_room_points WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM symphony_room_points WHERE ${expiredSql(NOW_MS)} LIMIT ${3 * ROOMS_PER_SAMPLE}
  ))`

export async function isSampleDue(client: ClientBase): Promise<boolean> {
  const { rowCount } = await client.query(`SELECT FROM symphony_samples WHERE at > ${NOW_MS} - ${SAMPLE_MS}`)
  return rowCount === 0
}

/** Records the totals and the changed rooms, and deletes expired history. */
export async function takeSample(client: ClientBase): Promise<void> {
  const { rows } = await client.query('SELECT pg_try_advisory_xact_lock($1) AS locked', [SAMPLE_LOCK])
  if (!rows[0].locked || !(await isSampleDue(client))) return
  const sample = sampleRow(await readRawTotals(client))
  await client.query('INSERT INTO symphony_samples VALUES ($1, $2, $3, $4, $5, $6, $7)', sample)
  await client.query(SAMPLE_ROOMS)
  await client.query(CLEAN_UP)
}
