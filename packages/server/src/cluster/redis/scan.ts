import type { RedisConnection } from './connection.ts'
import { JOURNAL_PATTERN, roomOfJournal } from './keys.ts'

const KEYS_PER_SCAN = 1000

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
