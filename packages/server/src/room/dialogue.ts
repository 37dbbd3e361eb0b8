import { type AwarenessEntry, type ClientMessage, decodeAwareness, type Json, type Notice } from '@symphony/protocol'
import type { Context } from '../context.ts'
import { Refusal } from '../errors.ts'
import { readJson } from '../util/json.ts'
import type { Member } from './member.ts'
import { Packet } from './packet.ts'
import type { Room } from './room.ts'
import { Tally } from './tally.ts'

export interface Speaker extends Member {
  send(packets: readonly Packet[], isFirstSync?: boolean): void
}

/** What a member says to its room, within its access and the limits: edits, presence and events. */
export class Dialogue {
  readonly #context: Context
  readonly #member: Speaker
  readonly #room: Room
  #edits = 0
  #hasSynced = false
  #hasAnnounced = false
  #events: Tally | null = null

  constructor(context: Context, member: Speaker, room: Room) {
    this.#context = context
    this.#member = member
    this.#room = room
  }

  /** Enters the room, and tells the member what it has to know first. */
  open(): void {
    const member = this.#member
    const { clientId, grant } = member
    // Events carry the id, so nobody may go by that of another user.
    const isTaken = this.#room.present().some((seat) => seat.clientId === clientId && seat.user !== grant.user)
    if (isTaken) member.clientId = null
    const greeting = this.#room.join(member)
    member.send(member.isNative ? [this.welcome(), greeting] : [greeting], true)
  }

  welcome(): Packet {
    const { user, info, access, term } = this.#member.grant
    const { presenceBytes, messageBytes, eventsPerSecond } = this.#context.limits
    return Packet.of({
      type: 'welcome',
      user,
      info,
      access,
      generation: this.#room.replica.generation,
      expiresInMs: term && term.expiresAt - this.#context.clock.date(),
      limits: { presenceBytes, messageBytes, eventsPerSecond },
    })
  }

  /** False if the message has to wait. Of a member that has gone, only edits and events count. */
  handle(message: ClientMessage, isHere: boolean): boolean {
    const member = this.#member
    if (this.#room.closedBy) throw this.#room.closedBy
    if (message.type === 'step2' || message.type === 'update') return this.#edit(message.update, message.type)
    if (message.type === 'event' && member.isNative) this.#broadcast(message.json)
    if (!isHere) return true
    if (message.type === 'awareness') for (const entry of decodeAwareness(message.update)) this.#presence(entry)
    else if (message.type === 'step1') this.#sync(message.stateVector)
    else if (message.type === 'queryAwareness') member.send([this.#room.everyone()])
    else if (message.type === 'hello' && member.isNative) throw new Refusal('malformed', 'a second hello')
    return true
  }

  #sync(stateVector: Uint8Array): void {
    this.#member.send([this.#room.sync(stateVector)], !this.#hasSynced)
    this.#hasSynced = true
  }

  #edit(update: Uint8Array, type: 'step2' | 'update'): boolean {
    if (type === 'step2') this.#hasAnnounced = true
    if (this.#member.grant.access !== 'write') {
      if (type === 'update' || update[0] !== 0)
        this.#notify('read_only', 'this room is read-only: the edit was dropped')
      return true
    }
    if (this.#room.isBusy) return false
    this.#room.edit(this.#member, update, ++this.#edits)
    return true
  }

  #presence(entry: AwarenessEntry): void {
    const member = this.#member
    // A stock client's first word, before it answers the server's sync step, is about itself.
    const announces = !member.isNative && !this.#hasAnnounced
    this.#hasAnnounced = true
    if (announces) member.clientId = entry.clientId
    // Another user's state can be larger than the limit, by the identity that was added to it.
    if (member.clientId === entry.clientId || member.clientId === null) this.#checkSize(entry.state, 'presence state')
    if (announces) this.#room.announce(member, entry)
    else this.#room.updatePresence(member, entry)
  }

  #broadcast(json: Uint8Array): void {
    const { clock, limits } = this.#context
    const member = this.#member
    this.#checkSize(json, 'event')
    const event = readJson(json) as Json
    this.#events ??= new Tally()
    const over = this.#events.add(clock.now()) - limits.eventsPerSecond
    if (over <= 0) this.#room.broadcast({ clientId: member.clientId, user: member.grant.user, event }, member)
    else if (over <= 1)
      this.#notify('event_rate', `events past the limit of ${limits.eventsPerSecond} a second are dropped`)
  }

  #checkSize(json: Uint8Array, what: string): void {
    const { presenceBytes } = this.#context.limits
    if (json.length > presenceBytes)
      throw new Refusal('over_limit', `the ${what} is past the limit of ${presenceBytes} bytes`)
  }

  #notify(code: Notice['code'], message: string): void {
    if (this.#member.isNative) this.#member.send([Packet.of({ type: 'notice', code, message })])
  }
}
