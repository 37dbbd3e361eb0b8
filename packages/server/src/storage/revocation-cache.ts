import type { Clock } from '../support/clock.ts'
import { REVOCATION_TTL_MS, type Revocation } from './records.ts'

const PRUNE_EVERY_MS = 60_000

/** Caches the revocations that can still refuse a token, and drops expired ones as it is used. */
export class RevocationCache {
  readonly #clock: Pick<Clock, 'date'>
  /** By user, then by room, with null for everywhere. */
  readonly #users = new Map<string, Map<string | null, number>>()
  #prunedAt = -Infinity

  constructor(clock: Pick<Clock, 'date'>) {
    this.#clock = clock
  }

  /** How many users have revocations. */
  get size(): number {
    return this.#users.size
  }

  /** Gives true if it is new. Adding one twice, or out of order, does no harm. */
  add({ user, room, at }: Revocation): boolean {
    const expiredUpTo = this.#prune()
    const rooms = this.#users.get(user) ?? new Map<string | null, number>()
    if (at <= Math.max(expiredUpTo, rooms.get(room) ?? -Infinity)) return false
    this.#users.set(user, rooms.set(room, at))
    return true
  }

  revokedAt(user: string, room: string | null): number | null {
    const expiredUpTo = this.#prune()
    const rooms = this.#users.get(user)
    const at = Math.max(rooms?.get(null) ?? -Infinity, rooms?.get(room) ?? -Infinity)
    return at > expiredUpTo ? at : null
  }

  /** Gives the time up to which revocations have expired. */
  #prune(): number {
    const now = this.#clock.date()
    const expiredUpTo = now - REVOCATION_TTL_MS
    if (Math.abs(now - this.#prunedAt) < PRUNE_EVERY_MS) return expiredUpTo
    this.#prunedAt = now
    for (const [user, rooms] of this.#users) {
      for (const [room, at] of rooms) if (at <= expiredUpTo) rooms.delete(room)
      if (rooms.size === 0) this.#users.delete(user)
    }
    return expiredUpTo
  }
}
