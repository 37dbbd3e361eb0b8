import type { Context } from '../context.ts'
import type { Company } from './company.ts'
import { Load } from './load.ts'
import type { Member } from './member.ts'
import { Outbox, type QueuedEvent } from './outbox.ts'
import { Packet } from './packet.ts'
import type { Presence, Seat } from './presence.ts'
import { type Flushable, MAX_TICK_MS } from './ticker.ts'

/** The longest that output waits, when the room or its server is at full load. Edits wait a tick, and longer in a crowd. */
const EDIT_WAIT_MS_PER_MEMBER = 0.08
const LONGEST_EDIT_WAIT_MS = 40
/** Presence is most of the traffic and only its latest state matters, so it waits longer, or leaves with an edit. */
const PRESENCE_WAIT_MS = 110
/** What the presence budget held back. */
const HELD_BACK_MS = 25

export interface Audience extends Flushable {
  readonly members: ReadonlySet<Member>
  readonly closedBy: Error | null
}

/** When a room's output leaves, to its members and to its other servers. The busier, the more is gathered first. */
export class Delivery {
  readonly #context: Context
  readonly #room: Audience
  readonly #presence: Presence
  readonly #company: Company
  readonly #load: Load
  readonly #outbox = new Outbox()
  #dueAt = Number.POSITIVE_INFINITY
  #presenceWaits = false

  constructor(context: Context, room: Audience, presence: Presence, company: Company) {
    this.#context = context
    this.#room = room
    this.#presence = presence
    this.#company = company
    this.#load = new Load(context.ticker.load)
  }

  addUpdate(update: Uint8Array, sender: Member | null): void {
    const { members } = this.#room
    if (members.size === (sender && members.has(sender) ? 1 : 0)) return
    this.#outbox.addUpdate(update, sender)
    this.#schedule(this.#editWaitMs)
  }

  addEvents(events: readonly QueuedEvent[]): void {
    for (const event of events) this.#outbox.events.push(event)
    this.#schedule(this.#editWaitMs)
  }

  /** Another server's presence has waited there already. */
  presenceChanged(isRemote = false): void {
    this.#schedule(isRemote ? PRESENCE_WAIT_MS / 2 : PRESENCE_WAIT_MS)
  }

  /** Like a change of presence, but the server's own upkeep does not count as load. */
  tellSoon(): void {
    this.#schedule(PRESENCE_WAIT_MS, 0)
  }

  tellAtOnce(): void {
    this.#schedule(0, 0)
  }

  /** Flushes the room at the next tick, whether or not output is due by then. */
  tick(): void {
    const { ticker, clock } = this.#context
    ticker.schedule(this.#room, this.#load.level > 0 ? clock.now() + this.#load.level * MAX_TICK_MS : 0)
  }

  /** Reports `saved` now, in one write with the output if that is due by `dueBy`. */
  flush(dueBy: number, saved: Map<Member, number> | null): void {
    if (this.#dueAt > dueBy) {
      for (const [member, count] of saved ?? []) member.send([Packet.of({ type: 'saved', count })])
      if (Number.isFinite(this.#dueAt)) this.#context.ticker.schedule(this.#room, this.#dueAt)
      return
    }
    const { members } = this.#room
    this.#dueAt = Number.POSITIVE_INFINITY
    const seats = this.#presence.takeChanges(members.size)
    if (this.#company.isPresent) this.#tellCompany(seats)
    this.#outbox.deliver(members, seats, saved)
    if (this.#presence.hasChanges) this.#flushPresenceLater()
  }

  get #editWaitMs(): number {
    return Math.min(LONGEST_EDIT_WAIT_MS, Math.max(MAX_TICK_MS, EDIT_WAIT_MS_PER_MEMBER * this.#room.members.size))
  }

  #schedule(longestWaitMs: number, writes = Math.max(1, this.#room.members.size - 1)): void {
    const { ticker, clock } = this.#context
    const now = clock.now()
    const at = now + this.#load.add(writes, now) * longestWaitMs
    if (at >= this.#dueAt) return
    this.#dueAt = at
    ticker.schedule(this.#room, at)
  }

  #tellCompany(changed: Seat[]): void {
    const repeats = this.#company.isRepeatDue(this.#context.clock.now())
    const seats = repeats ? [...new Set([...changed, ...this.#presence.present()])] : changed
    const events = this.#outbox.events.filter((event) => event.isLocal).map((event) => event.message)
    const connections = this.#room.members.size
    this.#company.send({ connections, presence: seats.filter((seat) => seat.isLocal), events }, repeats)
  }

  #flushPresenceLater(): void {
    if (this.#presenceWaits) return
    this.#presenceWaits = true
    this.#context.clock.after(HELD_BACK_MS, () => {
      this.#presenceWaits = false
      if (!this.#room.closedBy) this.tellAtOnce()
    })
  }
}
