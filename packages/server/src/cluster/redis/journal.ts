import { randomBytes } from 'node:crypto'
import type { Logger } from 'pino'
import { ServiceError } from '../../errors.ts'
import { KiB, MiB } from '../../limits.ts'
import type { Follower, Journal, JournalEntry, JournalId, Subscription } from '../../ports.ts'
import { asBuffer } from '../../util/bytes.ts'
import { abandonedRooms } from './abandoned.ts'
import { RedisConnection } from './connection.ts'
import { HELD_MS, heldKey, journalKey, roomTag } from './keys.ts'
import { deliver, encodeSignal } from './news.ts'

/** Redis disconnects a subscriber whose output piles up, so followers read larger entries from the stream. */
const MAX_PUBLISHED_BYTES = 256 * KiB
/** Many checks long, so that a server that still holds the room takes the expiry back in time. */
const RELEASED_MS = 60_000
const PAGE_ENTRIES = 500
const PAGE_BYTES = MiB
const READ_TRIES = 3

/** A stream and a channel for each room. */
export class RedisJournal implements Journal {
  readonly shared = true
  readonly connection: RedisConnection
  /** With a count, it makes tags that no other process, and no other append, has. */
  readonly #tagPrefix = randomBytes(9).toString('base64url')
  #appends = 0

  constructor(connection: RedisConnection) {
    this.connection = connection
  }

  async append(room: string, payload: Uint8Array): Promise<{ followers: number }> {
    const tag = this.#tagPrefix + (this.#appends++).toString(36)
    const channel = this.#channel(room)
    const bytes = asBuffer(payload)
    const followers = await this.connection.call(
      (redis) =>
        redis.journalAppend(journalKey(room), heldKey(room), channel, tag, bytes, HELD_MS, MAX_PUBLISHED_BYTES),
      bytes.length,
    )
    return { followers }
  }

  async read(room: string, after: JournalId | null): Promise<JournalEntry[] | null> {
    if (after !== null) return this.#readPages(room, after)
    for (let tries = 0; tries < READ_TRIES; tries++) {
      const entries = await this.#readPages(room, '')
      if (entries) return entries
    }
    throw new ServiceError('the journal is trimmed faster than it can be read')
  }

  async check(room: string): Promise<{ head: JournalId | null; followers: number }> {
    const [head, followers] = await this.connection.call((redis) =>
      redis.journalCheck(journalKey(room), heldKey(room), this.#channel(room), HELD_MS),
    )
    return { head: head || null, followers }
  }

  async trim(room: string, covered: JournalId): Promise<void> {
    await this.connection.call((redis) => redis.journalTrim(journalKey(room), covered))
  }

  async release(room: string, covered: JournalId): Promise<void> {
    await this.connection.call((redis) => redis.journalRelease(journalKey(room), covered, RELEASED_MS))
  }

  follow(room: string, follower: Follower): Subscription {
    return this.connection.subscribe(this.#channel(room), {
      message: (news) => deliver(news, follower),
      interrupted: () => follower.interrupted(),
    })
  }

  signal(room: string, message: Uint8Array): void {
    this.connection.publish(this.#channel(room), encodeSignal(message))
  }

  abandoned(): AsyncIterable<string> {
    return abandonedRooms(this.connection)
  }

  close(): Promise<void> {
    return this.connection.close()
  }

  #channel(room: string): string {
    return this.connection.channel(roomTag(room))
  }

  /** Each page must find the last one's end still there. Null means that a trim or a flush took it. */
  async #readPages(room: string, after: JournalId): Promise<JournalEntry[] | null> {
    const entries: JournalEntry[] = []
    for (let nextBytes = 0; nextBytes >= 0; ) {
      const from = entries.at(-1)?.id ?? after
      const maxBytes = Math.max(PAGE_BYTES, nextBytes)
      const reply = await this.connection.call(
        (redis) => redis.journalReadBuffer(journalKey(room), from, PAGE_ENTRIES, maxBytes),
        nextBytes,
      )
      if (!reply) return null
      for (const [id, previous, payload] of reply[0]) {
        entries.push({ id: id.toString(), previous: previous.toString() || null, payload })
      }
      nextBytes = reply[1]
    }
    return entries
  }
}

/** Waits about 10 s for Redis. @throws StartError */
export async function openRedisJournal(url: string, logger: Logger): Promise<RedisJournal> {
  return new RedisJournal(await RedisConnection.open(url, logger))
}
