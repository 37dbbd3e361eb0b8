import type { AwarenessEntry } from '@symphony/protocol'
import { refusalFor } from '../errors.ts'
import { MiB } from '../limits.ts'
import type { Clock } from '../ports.ts'
import type { Member } from './member.ts'
import { GONE, vouchFor } from './presence-state.ts'

/** How long another server's user lasts without being repeated, and how long one who left is remembered. */
export const PRESENCE_LEASE_MS = 24_000

/** A crowd's cursors update less often rather than fill the line. */
const BYTES_PER_SECOND_PER_MEMBER = 1 * MiB
const BYTES_PER_SECOND_PER_ROOM = 128 * MiB
const BURST_SECONDS = 0.1

export interface RemotePresence extends AwarenessEntry {
  user: string | null
}

export interface Seat extends RemotePresence {
  /** Null for another server's user, and for one whose connection has ended. */
  member: Member | null
  /** Whether `state` has been checked. Only the last state of a tick ever is. */
  vouched: boolean
  isLocal: boolean
  expiresAt: number
}

/** Who is in a room, by awareness id. */
export class Presence {
  readonly #clock: Clock
  readonly #seats = new Map<number, Seat>()
  /** Oldest first, so that under a budget everyone gets a turn. */
  readonly #changed = new Set<Seat>()
  #creditBytes = 0
  #creditAt = Number.NEGATIVE_INFINITY
  #nextExpiry = Number.POSITIVE_INFINITY

  constructor(clock: Clock) {
    this.#clock = clock
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0
  }

  /** Whether this client is here, or was lately. */
  knows(clientId: number): boolean {
    return this.#seats.has(clientId)
  }

  /**
   * Takes an entry from a member, if it is the member's own. Stock clients also send back what they were told of
   * others, which has no newer clock. A newer clock from the same user is a client that has reconnected.
   */
  update(member: Member, { clientId, clock, state }: AwarenessEntry): boolean {
    if (member.clientId !== null && member.clientId !== clientId) return false
    const { user } = member.grant
    const seat = this.#seats.get(clientId)
    if (seat && (seat.member === member ? clock < seat.clock : clock <= seat.clock || seat.user !== user)) return false
    member.clientId = clientId
    if (seat?.member === member) {
      seat.clock = clock
      seat.state = state
      seat.vouched = false
      this.#changed.add(seat)
    } else this.#put(seat, { clientId, clock, state, user, member, vouched: false, isLocal: true, expiresAt: 0 })
    return true
  }

  /** Takes an entry from another server, which has checked it. */
  updateRemote(entry: RemotePresence): void {
    const seat = this.#seats.get(entry.clientId)
    const state = Buffer.compare(entry.state, GONE) === 0 ? GONE : entry.state.slice()
    if (seat && entry.clock <= seat.clock) {
      if (entry.clock < seat.clock || seat.member) return
      seat.expiresAt = this.#lease()
      if ((state === GONE) === (seat.state === GONE) || seat.isLocal) return
    }
    if (seat?.member && seat.user !== entry.user) return
    this.#put(seat, { ...entry, state, member: null, vouched: true, isLocal: false, expiresAt: this.#lease() })
  }

  remove(member: Member): void {
    const seat = member.clientId === null ? undefined : this.#seats.get(member.clientId)
    if (seat?.member === member) this.#vacate(seat)
  }

  /** Everyone who is here. */
  present(): Seat[] {
    return [...this.#seats.values()].filter((seat) => this.#vouch(seat).state !== GONE)
  }

  /** The changes since the last call, as far as the budget for this many receivers goes. */
  takeChanges(receivers: number): Seat[] {
    const taken: Seat[] = []
    if (this.#changed.size === 0) return taken
    const now = this.#clock.now()
    const rate = Math.min(BYTES_PER_SECOND_PER_MEMBER, BYTES_PER_SECOND_PER_ROOM / receivers)
    this.#creditBytes = Math.min(rate * BURST_SECONDS, this.#creditBytes + (rate * (now - this.#creditAt)) / 1000)
    this.#creditAt = now
    for (const seat of this.#changed) {
      if (this.#creditBytes <= 0) break
      taken.push(this.#vouch(seat))
      this.#changed.delete(seat)
      this.#creditBytes -= seat.state.length
    }
    return taken
  }

  expire(now: number): void {
    if (now < this.#nextExpiry) return
    this.#nextExpiry = Number.POSITIVE_INFINITY
    for (const seat of this.#seats.values()) {
      if (seat.member) continue
      if (now < seat.expiresAt) this.#nextExpiry = Math.min(this.#nextExpiry, seat.expiresAt)
      else if (seat.state === GONE) this.#seats.delete(seat.clientId)
      else this.#vacate(seat)
    }
  }

  #put(seat: Seat | undefined, next: Seat): void {
    if (seat) Object.assign(seat, next)
    else this.#seats.set(next.clientId, next)
    this.#changed.add(seat ?? next)
  }

  /** The seat is remembered for a while, so that a late echo does not bring its user back. */
  #vacate(seat: Seat): void {
    this.#put(seat, { ...seat, state: GONE, member: null, vouched: true, expiresAt: this.#lease() })
  }

  #lease(): number {
    const expiresAt = this.#clock.now() + PRESENCE_LEASE_MS
    this.#nextExpiry = Math.min(this.#nextExpiry, expiresAt)
    return expiresAt
  }

  #vouch(seat: Seat): Seat {
    const { member } = seat
    if (seat.vouched || !member) return seat
    try {
      seat.state = vouchFor(seat.state, member.grant)
      seat.vouched = true
    } catch (error) {
      const refusal = refusalFor(error)
      if (!refusal) throw error
      this.#vacate(seat)
      member.refuse(refusal)
    }
    return seat
  }
}
