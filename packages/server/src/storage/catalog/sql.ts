// SQL that reads the same in SQLite and in Postgres.
import { SPANS } from './periods.ts'
import type { RoomSearch, Span } from './view.ts'

const SORT_COLUMNS = new Set(['id', 'connections', 'sizeBytes', 'createdAt', 'updatedAt'])

export const ROOM_COLUMNS = `coalesce(size_bytes, 0) AS "sizeBytes", coalesce(created_at, 0) AS "createdAt",
  coalesce(updated_at, 0) AS "updatedAt"`

/** Folds case for searches. Only a final sigma's lower case depends on its neighbours. */
export function fold(text: string): string {
  return text.normalize('NFC').toLowerCase().replaceAll('ς', 'σ')
}

/** What to search in place of a name. Null where SQL's `lower`, which knows only ASCII, will do. */
export function foldedName(name: string): string | null {
  return /\P{ASCII}/u.test(name) ? fold(name) : null
}

export function orderSql({ sort, descending }: Pick<RoomSearch, 'sort' | 'descending'>): string {
  if (!SORT_COLUMNS.has(sort)) throw new RangeError('rooms cannot be sorted by that')
  const direction = descending ? 'DESC' : 'ASC'
  return `ORDER BY "${sort}" ${direction}, id ${direction}`
}

/** A step has the mean of its samples' rates, and the highest of their other figures. */
export function samplesSql(table: string, span: Span, now: string): string {
  const { stepMs, lengthMs } = SPANS[span]
  return `SELECT min(at - at % ${stepMs}) AS at, max(connections) AS connections, max(active_rooms) AS "activeRooms",
      max(stored_rooms) AS "storedRooms", avg(edits_per_second) AS "editsPerSecond",
      max(stored_bytes) AS "storedBytes", max(saved_ms) AS "savedMs"
    FROM ${table} WHERE at > ${now} - ${lengthMs} GROUP BY at - at % ${stepMs} ORDER BY 1`
}

/** Picks a room's points for a span. A point's value may be from as late as the end of its step. */
export function inSpanSql(span: Span, now: string): string {
  const { stepMs, lengthMs } = SPANS[span]
  const start = `${now} - ${lengthMs}`
  return `CASE WHEN at > ${start} THEN step_ms = ${stepMs} ELSE at + step_ms <= ${start} OR step_ms = ${stepMs} END`
}

/** Rows of `(step_ms)`, one for each span. */
export const STEPS_SQL: string = Object.values(SPANS)
  .map(({ stepMs }) => `SELECT ${stepMs} AS step_ms`)
  .join(' UNION ALL ')

/** Picks expired points. Each outlasts its span by one day-span step, so that no gap opens. */
export function expiredSql(now: string): string {
  return Object.values(SPANS)
    .map(({ stepMs, lengthMs }) => `(step_ms = ${stepMs} AND at < ${now} - ${lengthMs + SPANS.day.stepMs})`)
    .join(' OR ')
}
