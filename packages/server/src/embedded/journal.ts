import type { Follower, Journal, JournalEntry, JournalId, Subscription } from '../ports.ts'
import type { Database } from './database.ts'

const READY = Promise.resolve()

export class EmbeddedJournal implements Journal {
  readonly shared = false
  readonly #database: Database
  readonly #followers = new Map<string, Follower>()

  constructor(database: Database) {
    this.#database = database
  }

  async append(room: string, payload: Uint8Array): Promise<{ followers: number }> {
    const { id, previous } = await this.#database.call('append', room, payload)
    this.#followers.get(room)?.entry({ id, previous, payload })
    return { followers: this.#count(room) }
  }

  read(room: string, after: JournalId | null): Promise<JournalEntry[] | null> {
    return this.#database.call('readJournal', room, after)
  }

  async check(room: string): Promise<{ head: JournalId | null; followers: number }> {
    return { head: await this.#database.call('journalHead', room), followers: this.#count(room) }
  }

  trim(room: string, covered: JournalId): Promise<void> {
    return this.#database.call('trim', room, covered)
  }

  release(room: string, covered: JournalId): Promise<void> {
    return this.#database.call('release', room, covered)
  }

  follow(room: string, follower: Follower): Subscription {
    this.#followers.set(room, follower)
    return { ready: READY, stop: () => this.#followers.delete(room) }
  }

  signal(room: string, message: Uint8Array): void {
    this.#followers.get(room)?.signal(message)
  }

  async *abandoned(): AsyncGenerator<string> {
    for (const room of await this.#database.call('journalRooms')) if (!this.#followers.has(room)) yield room
  }

  #count(room: string): number {
    return this.#followers.has(room) ? 1 : 0
  }
}
