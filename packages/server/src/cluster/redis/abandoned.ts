import { randomUUID } from 'node:crypto'
import type { RedisConnection } from './connection.ts'
import { HELD_MS, heldKey, journalKey, SWEEP_LEASE_KEY } from './keys.ts'
import { scanJournals } from './scan.ts'

/** How long a sweeper that died keeps the others from sweeping. */
const LEASE_MS = 20_000

/**
 * Rooms whose journal has neither an expiry nor a held mark; none while another server sweeps.
 * Each is marked as held as it is given, so if its sweep fails it comes up again a minute later.
 */
export async function* abandonedRooms(connection: RedisConnection): AsyncGenerator<string> {
  const owner = randomUUID()
  const lease = (lengthMs: number) => connection.call((redis) => redis.lease(SWEEP_LEASE_KEY, owner, lengthMs))
  try {
    if (!(await lease(LEASE_MS))) return
    for await (const rooms of scanJournals(connection)) {
      for (const room of await unheld(connection, rooms)) {
        if (!(await lease(LEASE_MS))) return
        if (await connection.call((redis) => redis.journalClaim(journalKey(room), heldKey(room), HELD_MS))) yield room
      }
      if (!(await lease(LEASE_MS))) return
    }
  } finally {
    await lease(0).catch(() => {})
  }
}

/** Nearly all journals are held, and this rules them out in one call. */
async function unheld(connection: RedisConnection, rooms: string[]): Promise<string[]> {
  if (rooms.length === 0) return []
  const marks = await connection.call((redis) => redis.mget(rooms.map(heldKey)))
  return rooms.filter((_room, at) => marks[at] === null)
}
