// Finds rooms by scanning Redis for their journals.
import { randomUUID } from 'node:crypto'
import type { RedisConnection } from './connection.ts'
import { HELD_MS, heldKey, JOURNAL_PATTERN, journalKey, roomOfJournal, SWEEP_LEASE_KEY } from './keys.ts'

const KEYS_PER_SCAN = 1000
/** How long a sweeper that died keeps the others from sweeping. */
const LEASE_MS = 20_000

/** The rooms that have a journal, a batch for each call to Redis. A room may come twice. @throws ServiceError */
export async function* scanJournals(connection: RedisConnection): AsyncGenerator<string[]> {
  let cursor = '0'
  do {
    const [next, keys] = await connection.call((redis) =>
      redis.scan(cursor, 'MATCH', JOURNAL_PATTERN, 'COUNT', KEYS_PER_SCAN, 'TYPE', 'stream'),
    )
    cursor = next
    yield keys.map(roomOfJournal).filter((room) => room !== null)
  } while (cursor !== '0')
}

/**
 * Yields rooms whose journal has no expiry and no holder, unless another server is sweeping.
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
