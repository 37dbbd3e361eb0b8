import type { ClientBase } from 'pg'

/** Each step takes the schema to the next version. A step that was released never changes. */
const STEPS = [
  // "C" compares bytes whatever the database's locale is, so the primary key serves paging and prefixes alike.
  `CREATE TABLE symphony_rooms (
     id text COLLATE "C" PRIMARY KEY,
     generation bigint NOT NULL,
     deleted boolean NOT NULL,
     size_bytes bigint NOT NULL,
     created_at bigint NOT NULL,
     updated_at bigint NOT NULL
   );
   CREATE TABLE symphony_servers (
     id text PRIMARY KEY,
     reported_at timestamptz NOT NULL
   );
   CREATE TABLE symphony_holds (
     room text COLLATE "C" NOT NULL,
     server text NOT NULL REFERENCES symphony_servers ON DELETE CASCADE,
     connections integer NOT NULL,
     PRIMARY KEY (room, server)
   );
   CREATE INDEX ON symphony_holds (server)`,
]

/** "SYMP" in ASCII. */
const MIGRATION_LOCK = 0x53_59_4d_50

/** Throws if a newer release has migrated the database. */
export async function checkSchema(client: ClientBase): Promise<number> {
  const { rows } = await client.query<{ version: number | null }>('SELECT max(version) AS version FROM symphony_schema')
  const version = rows[0]?.version ?? 0
  if (version <= STEPS.length) return version
  throw new Error(`the catalog has schema ${version}, and this release knows ${STEPS.length}: upgrade`)
}

/** To be run in a transaction. Servers that start together take turns, and all but the first find nothing to do. */
export async function migrate(client: ClientBase): Promise<void> {
  await client.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK])
  // `IF NOT EXISTS` would need the right to create tables, which a role that only reads does not have.
  const { rows } = await client.query("SELECT to_regclass('symphony_schema') AS found")
  if (!rows[0].found) await client.query('CREATE TABLE symphony_schema (version integer PRIMARY KEY)')
  let version = await checkSchema(client)
  for (const step of STEPS.slice(version)) {
    await client.query(step)
    await client.query('INSERT INTO symphony_schema VALUES ($1)', [++version])
  }
}
