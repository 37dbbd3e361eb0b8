import { type AwarenessEntry, encodeAwareness, encodeServerMessage, type RelayedEvent } from '@symphony/protocol'
import * as Y from 'yjs'
import type { Context } from '../context.ts'
import { checkInitialContent } from '../document/initial.ts'
import { Replica, type ReplicaListener } from '../durability/replica.ts'
import { Refusal } from '../errors.ts'
import { Company } from './company.ts'
import { FirstSync } from './first-sync.ts'
import { Load } from './load.ts'
import type { Member } from './member.ts'
import { nudge } from './nudge.ts'
import { Outbox } from './outbox.ts'
import { Packet } from './packet.ts'
import { Presence, type Seat } from './presence.ts'
import { Receipts } from './receipts.ts'
import { type Flushable, MAX_TICK_MS } from './ticker.ts'

/** The longest that output waits, when the room or its server is at full load. Edits wait a tick, and longer in a crowd. */
const EDIT_WAIT_MS_PER_MEMBER = 0.08
const LONGEST_EDIT_WAIT_MS = 40
/** Presence is most of the traffic and only its latest state matters, so it waits longer, or leaves with an edit. */
const PRESENCE_WAIT_MS = 110
/** What the presence budget held back. */
const HELD_BACK_MS = 25

/** Joins a room's members to its replica: what one sends goes to the others and to the stores. */
export class Room implements ReplicaListener<Member>, Flushable {
  readonly name: string
  readonly replica: Replica<Member>
  readonly members: Set<Member> = new Set()
  /** Why the room was closed; null while it can be used. */
  closedBy: Refusal | null = null
  readonly #context: Context
  readonly #presence: Presence
  readonly #company: Company
  readonly #load: Load
  readonly #outbox = new Outbox()
  readonly #receipts = new Receipts()
  readonly #firstSync = new FirstSync()
  #outputDueAt = Number.POSITIVE_INFINITY
  #presenceWaits = false
  #nudgeOwed = false

  constructor(context: Context, name: string) {
    this.name = name
    this.#context = context
    this.replica = new Replica(context, name, this)
    this.#presence = new Presence(context.clock)
    this.#load = new Load(context.ticker.load)
    this.#company = new Company(context, name, this.replica.author)
  }

  /** Whether edits have to wait, for the stores or after too many bad updates. */
  get isBusy(): boolean {
    return this.replica.backlog.isFull || this.replica.document.isResting
  }

  /** On all servers. */
  get connections(): number {
    return this.members.size + this.#company.connections
  }

  /** Whether the other servers have told who is there, which takes a moment after opening. */
  get knowsEveryone(): boolean {
    return this.#company.isKnown
  }

  present(): Seat[] {
    return this.#presence.present()
  }

  /** Takes initial content if the room never existed, and tells whether it did. */
  async create(initial: Uint8Array): Promise<boolean> {
    const { limits, clock } = this.#context
    return !this.replica.exists && this.replica.create(checkInitialContent(initial, limits, clock))
  }

  /** Adds a member, and gives what it is to be told first. */
  join(member: Member): Packet {
    const step1 = encodeServerMessage({ type: 'step1', stateVector: Y.encodeStateVector(this.replica.document.doc) })
    const present = this.present()
    this.members.add(member)
    if (this.#company.isPresent) this.#schedule(PRESENCE_WAIT_MS, 0)
    return new Packet(present.length > 0 ? [step1, this.#awareness(present)] : [step1])
  }

  leave(member: Member): void {
    if (!this.members.delete(member)) return
    this.#receipts.forget(member)
    this.hide(member)
  }

  /** Takes a member's presence away, until it sends it again. */
  hide(member: Member): void {
    this.#presence.remove(member)
    if (this.#presence.hasChanges || this.#company.isPresent) this.#schedule(PRESENCE_WAIT_MS)
  }

  sync(stateVector: Uint8Array): Packet {
    return this.#firstSync.answer(this.replica.document, stateVector, this.#context.clock.now())
  }

  everyone(): Packet {
    return new Packet([this.#awareness(this.present())])
  }

  /** `count` is the message's number among its sender's edits. @throws Refusal or MalformedError */
  edit(member: Member, update: Uint8Array, count: number): void {
    this.replica.accept(update, member)
    if (!member.isNative || !this.members.has(member)) return
    this.#receipts.note(member, count)
    this.wantsFlush()
  }

  updatePresence(member: Member, entry: AwarenessEntry): void {
    if (this.#presence.update(member, entry)) this.#schedule(PRESENCE_WAIT_MS)
  }

  /** A stock client's first presence. If it is back after a drop, it and the others all need newer clocks. */
  announce(member: Member, entry: AwarenessEntry): void {
    this.#nudgeOwed ||= this.#presence.knows(entry.clientId)
    this.updatePresence(member, entry)
    member.send([nudge(entry)])
  }

  broadcast(event: Omit<RelayedEvent, 'type'>, sender: Member | null): void {
    this.#outbox.events.push({ message: encodeServerMessage({ type: 'event', ...event }), sender, isLocal: true })
    this.#schedule(this.#editWaitMs)
  }

  flush(dueBy: number): void {
    if (this.closedBy) return
    try {
      const { backlog } = this.replica
      backlog.send()
      const saved = this.#receipts.settle(backlog.mark, backlog.stored)
      if (this.#outputDueAt <= dueBy) this.#deliver(saved)
      else {
        for (const [member, count] of saved ?? []) member.send([Packet.of({ type: 'saved', count })])
        if (Number.isFinite(this.#outputDueAt)) this.#context.ticker.schedule(this, this.#outputDueAt)
      }
    } catch (error) {
      this.broken(error)
    }
  }

  maintain(now: number): void {
    if (this.closedBy) return
    try {
      this.replica.maintain(now)
      this.#firstSync.expire(now)
      this.#presence.expire(now)
      if (this.#nudgeOwed) for (const seat of this.present()) seat.member?.send([nudge(seat)])
      this.#nudgeOwed = false
      if (this.#presence.hasChanges || this.#company.isRepeatDue(now)) this.#schedule(PRESENCE_WAIT_MS, 0)
    } catch (error) {
      this.broken(error)
    }
  }

  close(reason: Refusal): void {
    if (this.closedBy) return
    this.closedBy = reason
    this.replica.close()
    for (const member of [...this.members]) member.refuse(reason)
  }

  // ReplicaListener

  changed(update: Uint8Array, sender: Member | null): void {
    if (this.members.size === (sender && this.members.has(sender) ? 1 : 0)) return
    this.#outbox.addUpdate(update, sender)
    this.#schedule(this.#editWaitMs)
  }

  dropped(sender: Member | null, refusal: Refusal): void {
    if (sender) sender.refuse(refusal)
    else this.#context.events.emit('refused', this.name, refusal)
  }

  /** A bug in one room must not take the others down. Its clients come back, and send again what was not saved. */
  broken(error: unknown): void {
    this.#context.events.emit('failed', this.name, error)
    this.close(new Refusal('unavailable', 'the room failed and is being reopened'))
  }

  stored(): void {
    if (!this.#receipts.isEmpty) this.wantsFlush()
  }

  wantsFlush(): void {
    const { ticker, clock } = this.#context
    ticker.schedule(this, this.#load.level > 0 ? clock.now() + this.#load.level * MAX_TICK_MS : 0)
  }

  signal(message: Uint8Array): void {
    const signal = this.#company.receive(message)
    if (!signal) return
    for (const entry of signal.presence) this.#presence.updateRemote(entry)
    for (const event of signal.events) this.#outbox.events.push({ message: event, sender: null, isLocal: false })
    // Another server's presence has waited there already.
    this.#schedule(signal.events.length > 0 ? this.#editWaitMs : PRESENCE_WAIT_MS / 2)
  }

  joined(): void {
    this.#company.joined()
    this.#schedule(0, 0)
  }

  counted(followers: number, askedAt: number): void {
    this.#company.counted(followers, askedAt)
    if (this.#company.isRepeatDue(askedAt)) this.#schedule(0, 0)
  }

  superseded(refusal: Refusal): void {
    this.close(refusal)
  }

  get #editWaitMs(): number {
    return Math.min(LONGEST_EDIT_WAIT_MS, Math.max(MAX_TICK_MS, EDIT_WAIT_MS_PER_MEMBER * this.members.size))
  }

  #schedule(longestWaitMs: number, writes = Math.max(1, this.members.size - 1)): void {
    const { ticker, clock } = this.#context
    const now = clock.now()
    const at = now + this.#load.add(writes, now) * longestWaitMs
    if (at >= this.#outputDueAt) return
    this.#outputDueAt = at
    ticker.schedule(this, at)
  }

  #deliver(saved: Map<Member, number> | null): void {
    this.#outputDueAt = Number.POSITIVE_INFINITY
    const seats = this.#presence.takeChanges(this.members.size)
    if (this.#company.isPresent) this.#tellCompany(seats)
    this.#outbox.deliver(this.members, seats, saved)
    if (this.#presence.hasChanges) this.#flushPresenceLater()
  }

  #awareness(seats: readonly Seat[]): Uint8Array {
    return encodeServerMessage({ type: 'awareness', update: encodeAwareness(seats) })
  }

  #tellCompany(changed: Seat[]): void {
    const repeats = this.#company.isRepeatDue(this.#context.clock.now())
    const seats = repeats ? [...new Set([...changed, ...this.present()])] : changed
    const events = this.#outbox.events.filter((event) => event.isLocal).map((event) => event.message)
    this.#company.send(
      { connections: this.members.size, presence: seats.filter((seat) => seat.isLocal), events },
      repeats,
    )
  }

  #flushPresenceLater(): void {
    if (this.#presenceWaits) return
    this.#presenceWaits = true
    this.#context.clock.after(HELD_BACK_MS, () => {
      this.#presenceWaits = false
      if (!this.closedBy) this.#schedule(0, 0)
    })
  }
}
