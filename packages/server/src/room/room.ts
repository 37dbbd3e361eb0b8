import { type AwarenessEntry, encodeServerMessage, type RelayedEvent } from '@symphony/protocol'
import * as Y from 'yjs'
import type { Context } from '../context.ts'
import { checkInitialContent } from '../document/initial.ts'
import { Replica, type ReplicaListener } from '../durability/replica.ts'
import { Refusal } from '../errors.ts'
import { Company } from './company.ts'
import { type Audience, Delivery } from './delivery.ts'
import { FirstSync } from './first-sync.ts'
import type { Member } from './member.ts'
import { nudge } from './nudge.ts'
import { awarenessMessage, Packet } from './packet.ts'
import { Presence, type Seat } from './presence.ts'
import { Receipts } from './receipts.ts'

/** Joins a room's members to its replica: what one sends goes to the others and to the stores. */
export class Room implements ReplicaListener<Member>, Audience {
  readonly name: string
  readonly replica: Replica<Member>
  readonly members: Set<Member> = new Set()
  /** Why the room was closed; null while it can be used. */
  closedBy: Refusal | null = null
  readonly #context: Context
  readonly #presence: Presence
  readonly #company: Company
  readonly #delivery: Delivery
  readonly #receipts = new Receipts()
  readonly #firstSync = new FirstSync()
  #nudgeOwed = false

  constructor(context: Context, name: string) {
    this.name = name
    this.#context = context
    this.replica = new Replica(context, name, this)
    this.#presence = new Presence(context.clock)
    this.#company = new Company(context, name, this.replica.author)
    this.#delivery = new Delivery(context, this, this.#presence, this.#company)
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
    if (this.#company.isPresent) this.#delivery.tellSoon()
    return new Packet(present.length > 0 ? [step1, awarenessMessage(present)] : [step1])
  }

  leave(member: Member): void {
    if (!this.members.delete(member)) return
    this.#receipts.forget(member)
    this.hide(member)
  }

  /** Takes a member's presence away, until it sends it again. */
  hide(member: Member): void {
    this.#presence.remove(member)
    if (this.#presence.hasChanges || this.#company.isPresent) this.#delivery.presenceChanged()
  }

  sync(stateVector: Uint8Array): Packet {
    return this.#firstSync.answer(this.replica.document, stateVector, this.#context.clock.now())
  }

  everyone(): Packet {
    return new Packet([awarenessMessage(this.present())])
  }

  /** `count` is the message's number among its sender's edits. @throws Refusal or MalformedError */
  edit(member: Member, update: Uint8Array, count: number): void {
    this.replica.accept(update, member)
    if (!member.isNative || !this.members.has(member)) return
    this.#receipts.note(member, count)
    this.wantsFlush()
  }

  updatePresence(member: Member, entry: AwarenessEntry): void {
    if (this.#presence.update(member, entry)) this.#delivery.presenceChanged()
  }

  /** A stock client's first presence. If it is back after a drop, it and the others all need newer clocks. */
  announce(member: Member, entry: AwarenessEntry): void {
    this.#nudgeOwed ||= this.#presence.knows(entry.clientId)
    this.updatePresence(member, entry)
    member.send([nudge(entry)])
  }

  broadcast(event: Omit<RelayedEvent, 'type'>, sender: Member | null): void {
    this.#delivery.addEvents([{ message: encodeServerMessage({ type: 'event', ...event }), sender, isLocal: true }])
  }

  flush(dueBy: number): void {
    if (this.closedBy) return
    try {
      const { backlog } = this.replica
      backlog.send()
      this.#delivery.flush(dueBy, this.#receipts.settle(backlog.mark, backlog.stored))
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
      if (this.#presence.hasChanges || this.#company.isRepeatDue(now)) this.#delivery.tellSoon()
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
    this.#delivery.addUpdate(update, sender)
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
    this.#delivery.tick()
  }

  signal(message: Uint8Array): void {
    const signal = this.#company.receive(message)
    if (!signal) return
    for (const entry of signal.presence) this.#presence.updateRemote(entry)
    if (signal.events.length === 0) this.#delivery.presenceChanged(true)
    else this.#delivery.addEvents(signal.events.map((message) => ({ message, sender: null, isLocal: false })))
  }

  joined(): void {
    this.#company.joined()
    this.#delivery.tellAtOnce()
  }

  counted(followers: number, askedAt: number): void {
    this.#company.counted(followers, askedAt)
    if (this.#company.isRepeatDue(askedAt)) this.#delivery.tellAtOnce()
  }

  superseded(refusal: Refusal): void {
    this.close(refusal)
  }
}
