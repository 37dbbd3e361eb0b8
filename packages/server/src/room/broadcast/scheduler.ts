import type { Clock } from '../../support/clock.ts'
import type { Member } from '../member.ts'
import type { PeerPresence } from '../peer-presence.ts'
import type { Presence, PresenceEntry } from '../presence.ts'
import { Batch, type QueuedEvent } from './batch.ts'
import { LoadEstimate } from './load-estimate.ts'
import { type Flushable, MAX_TICK_MS, type Ticker } from './ticker.ts'

/** The longest that output waits, when the room or its server is at full load. Edits wait a tick, and longer in a crowd. */
const EDIT_WAIT_MS_PER_MEMBER = 0.08
const LONGEST_EDIT_WAIT_MS = 40
/** Presence is most of the traffic and only its latest state matters, so it waits longer, or leaves with an edit. */
const PRESENCE_WAIT_MS = 110
/** How long presence that was past its budget waits for the next try. */
const OVER_BUDGET_MS = 25

/** The room whose output is scheduled. */
export interface BroadcastSource {
  readonly members: ReadonlySet<Member>
  readonly presence: Presence
  /** Null on a single server. */
  readonly peers: PeerPresence | null
  readonly closedBy: Error | null
  fail(error: unknown): void
}

/** Decides when a room's output leaves, for its members and its other servers. The busier, the more is gathered first. */
export class BroadcastScheduler implements Flushable {
  readonly #clock: Clock
  readonly #ticker: Ticker
  readonly #room: BroadcastSource
  readonly #load: LoadEstimate
  readonly #batch = new Batch()
  #dueAt = Number.POSITIVE_INFINITY
  #isOverBudget = false

  constructor(clock: Clock, ticker: Ticker, room: BroadcastSource) {
    this.#clock = clock
    this.#ticker = ticker
    this.#room = room
    this.#load = new LoadEstimate(ticker.load)
  }

  /** `sender` is the member that has this update already, if any does. */
  addUpdate(update: Uint8Array, sender: Member | null): void {
    const { members } = this.#room
    if (members.size === (sender && members.has(sender) ? 1 : 0)) return
    this.#batch.addUpdate(update, sender)
    this.#schedule(this.#editWaitMs)
  }

  addEvents(events: readonly QueuedEvent[]): void {
    for (const event of events) this.#batch.events.push(event)
    this.#schedule(this.#editWaitMs)
  }

  /** Another server's presence has waited there already. */
  presenceChanged(isRemote = false): void {
    this.#schedule(isRemote ? PRESENCE_WAIT_MS / 2 : PRESENCE_WAIT_MS)
  }

  /** These two are for the server's own upkeep, which does not count as load. */
  flushSoon(): void {
    this.#schedule(PRESENCE_WAIT_MS, 0)
  }

  flushAtOnce(): void {
    this.#schedule(0, 0)
  }

  flush(): void {
    const { members, presence, peers, closedBy } = this.#room
    this.#dueAt = Number.POSITIVE_INFINITY
    if (closedBy) return
    try {
      const changed = presence.takeChanges(members.size)
      if (peers?.hasPeers) this.#signal(peers, changed)
      this.#batch.send(members, changed)
      if (presence.hasChanges) this.#retryPresence()
    } catch (error) {
      this.#room.fail(error)
    }
  }

  get #editWaitMs(): number {
    return Math.min(LONGEST_EDIT_WAIT_MS, Math.max(MAX_TICK_MS, EDIT_WAIT_MS_PER_MEMBER * this.#room.members.size))
  }

  #schedule(longestWaitMs: number, writes = Math.max(1, this.#room.members.size - 1)): void {
    const now = this.#clock.now()
    const at = now + this.#load.add(writes, now) * longestWaitMs
    if (at >= this.#dueAt) return
    this.#dueAt = at
    this.#ticker.schedule(this, at)
  }

  #signal(peers: PeerPresence, changed: PresenceEntry[]): void {
    const { members, presence } = this.#room
    const isRepeat = peers.isRepeatDue(this.#clock.now())
    const entries = isRepeat ? [...new Set([...changed, ...presence.present()])] : changed
    const events = this.#batch.events.filter((event) => event.isLocal).map((event) => event.message)
    peers.send({ connections: members.size, presence: entries.filter((entry) => entry.isLocal), events }, isRepeat)
  }

  #retryPresence(): void {
    if (this.#isOverBudget) return
    this.#isOverBudget = true
    this.#clock.after(OVER_BUDGET_MS, () => {
      this.#isOverBudget = false
      if (!this.#room.closedBy) this.flushAtOnce()
    })
  }
}
