// Writers cannot deadlock: each locks its own server's row, then rooms in the order of their names, and then holds,
// which are its own. Times of reports are Postgres's, so servers' clocks do not matter.
import type { ClientBase } from 'pg'
import type { CatalogRoom, RoomRecord } from '../../records.ts'

const LIVE_SINCE = "now() - interval '20 seconds'"
const DEAD_BEFORE = "now() - interval '5 minutes'"

/** Notes that the server lives. Gives false if it was not known, and so has no holds. */
export async function touchServer(client: ClientBase, id: string): Promise<boolean> {
  const { rowCount } = await client.query('UPDATE symphony_servers SET reported_at = now() WHERE id = $1', [id])
  if (!rowCount) await client.query('INSERT INTO symphony_servers VALUES ($1, now()) ON CONFLICT DO NOTHING', [id])
  return rowCount === 1
}

export async function removeServer(client: ClientBase, id: string): Promise<void> {
  await client.query('DELETE FROM symphony_servers WHERE id = $1', [id])
}

/** Waits for nobody: a row that is locked is being removed already, or belongs to a server that is back. */
export async function removeDeadServers(client: ClientBase): Promise<void> {
  await client.query(
    `DELETE FROM symphony_servers WHERE id IN (
       SELECT id FROM symphony_servers WHERE reported_at < ${DEAD_BEFORE} LIMIT 4 FOR UPDATE SKIP LOCKED
     )`,
  )
}

export async function writeRooms(client: ClientBase, rooms: readonly RoomRecord[]): Promise<void> {
  if (rooms.length === 0) return
  const columns = ['room', 'generation', 'deleted', 'sizeBytes', 'createdAt', 'updatedAt'] as const
  await client.query(
    `INSERT INTO symphony_rooms AS stored (id, generation, deleted, size_bytes, created_at, updated_at)
     SELECT DISTINCT ON (id COLLATE "C") *
     FROM unnest($1::text[], $2::bigint[], $3::boolean[], $4::bigint[], $5::bigint[], $6::bigint[])
       AS given (id, generation, deleted, size_bytes, created_at, updated_at)
     ORDER BY id COLLATE "C", generation DESC, deleted, updated_at DESC
     ON CONFLICT (id) DO UPDATE SET
       generation = excluded.generation, deleted = excluded.deleted, size_bytes = excluded.size_bytes,
       created_at = excluded.created_at, updated_at = excluded.updated_at
     WHERE (excluded.generation, NOT excluded.deleted, excluded.updated_at)
       >= (stored.generation, NOT stored.deleted, stored.updated_at)`,
    columns.map((column) => rooms.map((room) => room[column])),
  )
}

/** Null removes a hold. */
export async function writeHolds(
  client: ClientBase,
  server: string,
  holds: ReadonlyMap<string, number | null>,
): Promise<void> {
  if (holds.size === 0) return
  await client.query(
    `WITH given AS (SELECT * FROM unnest($2::text[], $3::integer[]) AS given (room, connections)),
     released AS (
       DELETE FROM symphony_holds WHERE server = $1 AND room IN (SELECT room FROM given WHERE connections IS NULL)
     )
     INSERT INTO symphony_holds (room, server, connections)
     SELECT room, $1, connections FROM given WHERE connections IS NOT NULL
     ON CONFLICT (room, server) DO UPDATE SET connections = excluded.connections`,
    [server, [...holds.keys()], [...holds.values()]],
  )
}

/** Postgres plans it with its values, and turns the pattern into a range of the index. */
export async function readRooms(
  client: ClientBase,
  { prefix, after, limit }: { prefix: string; after: string; limit: number },
): Promise<CatalogRoom[]> {
  // `pg` gives a bigint as a string, and a float8 as a number.
  const { rows } = await client.query<CatalogRoom>(
    `SELECT id, size_bytes::float8 AS "sizeBytes", created_at::float8 AS "createdAt", updated_at::float8 AS "updatedAt",
       (SELECT coalesce(sum(connections), 0)::float8
        FROM symphony_holds JOIN symphony_servers ON symphony_servers.id = server
        WHERE room = symphony_rooms.id AND reported_at > ${LIVE_SINCE}) AS connections
     FROM symphony_rooms
     WHERE id > $1 AND id LIKE $2 AND NOT deleted
     ORDER BY id LIMIT $3`,
    [after, `${prefix.replace(/[\\%_]/g, '\\$&')}%`, limit],
  )
  return rows
}
