import type { Follower, Journal } from '../interfaces.ts'
import type { Database } from './database.ts'

/** The journal on SQLite, for a single server. */
export function embeddedJournal(database: Database): Journal {
  const followers = new Map<string, Follower>()
  const count = (room: string): number => (followers.has(room) ? 1 : 0)
  return {
    async append(room, payload) {
      const { id, previous } = await database.call('append', room, payload)
      followers.get(room)?.entry({ id, previous, payload })
      return { followers: count(room) }
    },
    read: (room, after) => database.call('readJournal', room, after),
    check: async (room) => ({ head: await database.call('journalHead', room), followers: count(room) }),
    trim: (room, covered) => database.call('trim', room, covered),
    release: (room, covered) => database.call('release', room, covered),
    follow(room, follower) {
      followers.set(room, follower)
      return { ready: Promise.resolve(), stop: () => followers.delete(room) }
    },
    signal: (room, message) => followers.get(room)?.signal(message),
    async *abandoned() {
      for (const room of await database.call('journalRooms')) if (!followers.has(room)) yield room
    },
  }
}
