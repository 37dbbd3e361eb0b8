// Revocations, until they expire.
import { REVOCATION_TTL_MS, type Revocation } from '../records.ts'
import type { Sqlite } from './open.ts'

export interface RevocationTable {
  readRevocations(): Revocation[]
  addRevocation(revocation: Revocation, now: number): void
}

/** No room has this name. */
const EVERYWHERE = ''

export function revocationTable(db: Sqlite): RevocationTable {
  const select = db.prepare('SELECT user_json, room, at FROM revocations').raw()
  const upsert = db.prepare(`INSERT INTO revocations (user_json, room, at) VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET at = max(at, excluded.at)`)
  const expire = db.prepare('DELETE FROM revocations WHERE at <= ?')
  return {
    readRevocations: () =>
      (select.all([]) as Array<[string, string, number]>).map(([user, room, at]) => ({
        user: JSON.parse(user),
        room: room === EVERYWHERE ? null : room,
        at,
      })),
    addRevocation({ user, room, at }, now) {
      upsert.run([JSON.stringify(user), room ?? EVERYWHERE, at])
      expire.run([now - REVOCATION_TTL_MS])
    },
  }
}
