import {
  type AwarenessEntry,
  type ClientMessage,
  decodeAwareness,
  decodeClientMessage,
  type Hello,
  type Json,
  type Notice,
} from '@symphony/protocol'
import { type Grant, OPEN_GRANT } from '../access/gate.ts'
import type { Context } from '../context.ts'
import { Refusal, refusalFor } from '../errors.ts'
import type { Cancel, Connection, ConnectionListener } from '../ports.ts'
import { readJson } from '../util/json.ts'
import type { Admission, Hub } from './hub.ts'
import { type Consumer, Inbox } from './inbox.ts'
import type { Member } from './member.ts'
import { Output } from './output.ts'
import { Packet } from './packet.ts'
import type { Room } from './room.ts'

type State =
  | { name: 'greeting'; cancelDeadline: Cancel }
  | { name: 'admitting' }
  | { name: 'joined'; admission: Admission }
  /** The client has gone, and what it sent before is still being read. */
  | { name: 'leaving'; admission: Admission }
  | { name: 'ended' }

const ADMITTING: State = { name: 'admitting' }
const ENDED: State = { name: 'ended' }

/** One client's conversation with its room, over any transport. */
export class Session implements Member, ConnectionListener, Consumer {
  readonly isNative: boolean
  readonly roomName: string
  grant: Grant = OPEN_GRANT
  clientId: number | null = null
  readonly #hub: Hub
  readonly #context: Context
  readonly #connection: Connection
  readonly #inbox: Inbox
  readonly #output: Output
  #state: State = ADMITTING
  #edits = 0
  #hasSynced = false
  #hasAnnounced = false
  #eventSecond = 0
  #eventsThisSecond = 0

  constructor(hub: Hub, connection: Connection, roomName: string, isNative: boolean) {
    this.isNative = isNative
    this.roomName = roomName
    this.#hub = hub
    this.#context = hub.context
    this.#connection = connection
    this.#inbox = new Inbox(hub.context, connection, this)
    this.#output = new Output(connection, isNative)
  }

  get hasInput(): boolean {
    return !this.#inbox.isEmpty
  }

  awaitHello(): void {
    const { clock, timings } = this.#context
    const cancelDeadline = clock.after(timings.helloMs, () =>
      this.refuse(new Refusal('unavailable', 'no hello in time')),
    )
    this.#state = { name: 'greeting', cancelDeadline }
  }

  join(admission: Admission): void {
    const { room, grant } = admission
    if (this.#state.name === 'ended') {
      admission.release()
      return
    }
    this.#state = { name: 'joined', admission }
    this.grant = grant
    if (room.closedBy) {
      this.refuse(room.closedBy)
      return
    }
    const greeting = room.join(this)
    this.send(this.isNative ? [this.#welcome(room), greeting] : [greeting], true)
    this.#inbox.wake()
  }

  send(packets: readonly Packet[], isFirstSync = false): void {
    const { unsentBytes } = this.#context.limits
    if (this.#state.name !== 'joined' || this.#output.send(packets, unsentBytes, isFirstSync)) return
    this.refuse(new Refusal('unavailable', `too slow a reader: past the limit of ${unsentBytes} unsent bytes`))
  }

  /** Closes the connection, and reads nothing more from it. */
  refuse(refusal: Refusal): void {
    if (this.#state.name === 'ended') return
    this.#context.events.emit('refused', this.roomName, refusal)
    this.#end()
    this.#connection.close(refusal.closeCode, refusal.message)
  }

  /** Closes the connection, and still takes the edits that are on their way. */
  dismiss(refusal: Refusal): void {
    if (this.#state.name === 'joined') this.#connection.close(refusal.closeCode, refusal.message)
    else if (this.#state.name !== 'leaving') this.refuse(refusal)
  }

  // ConnectionListener

  receive(message: Uint8Array): void {
    if (this.#state.name !== 'ended') this.#inbox.push(message)
  }

  disconnected(): void {
    const state = this.#state
    if (state.name === 'joined' && !this.#inbox.isEmpty) {
      this.#state = { name: 'leaving', admission: state.admission }
      state.admission.room.leave(this)
    } else if (state.name !== 'leaving') this.#end()
  }

  // Consumer

  consume(bytes: Uint8Array): boolean {
    const state = this.#state
    if (state.name === 'admitting') return false
    if (state.name === 'ended') return true
    try {
      const message = decodeClientMessage(bytes)
      if (state.name !== 'greeting') return this.#handle(message, state.admission.room, state.name === 'joined')
      if (message.type !== 'hello') throw new Refusal('malformed', 'the first message must be a hello')
      state.cancelDeadline()
      this.#state = ADMITTING
      void this.#admit(message)
    } catch (error) {
      this.#fail(error)
    }
    return true
  }

  drained(): void {
    if (this.#state.name === 'leaving') this.#end()
  }

  async #admit({ token, generation, initial, clientId }: Hello): Promise<void> {
    this.clientId = clientId
    try {
      this.join(await this.#hub.admit(this.roomName, { token, generation, initial }))
    } catch (error) {
      this.#fail(error)
    }
  }

  #handle(message: ClientMessage, room: Room, isHere: boolean): boolean {
    if (room.closedBy) throw room.closedBy
    if (message.type === 'step2' || message.type === 'update') return this.#edit(room, message.update, message.type)
    if (message.type === 'event' && this.isNative) this.#broadcast(room, message.json)
    if (!isHere) return true
    if (message.type === 'awareness') for (const entry of decodeAwareness(message.update)) this.#presence(room, entry)
    else if (message.type === 'step1') this.#sync(room, message.stateVector)
    else if (message.type === 'queryAwareness') this.send([room.everyone()])
    else if (message.type === 'token' && this.isNative) this.send([this.#welcome(room)])
    else if (message.type === 'hello' && this.isNative) throw new Refusal('malformed', 'a second hello')
    return true
  }

  #sync(room: Room, stateVector: Uint8Array): void {
    this.send([room.sync(stateVector)], !this.#hasSynced)
    this.#hasSynced = true
  }

  #edit(room: Room, update: Uint8Array, type: 'step2' | 'update'): boolean {
    if (type === 'step2') this.#hasAnnounced = true
    if (this.grant.access !== 'write') {
      if (type === 'update' || update[0] !== 0)
        this.#notify('read_only', 'this room is read-only: the edit was dropped')
      return true
    }
    if (room.isBusy) return false
    room.edit(this, update, ++this.#edits)
    return true
  }

  #presence(room: Room, entry: AwarenessEntry): void {
    // A stock client's first word, before it answers the server's sync step, is about itself.
    const announces = !this.isNative && !this.#hasAnnounced
    this.#hasAnnounced = true
    if (announces) this.clientId = entry.clientId
    // Another user's state can be larger than the limit, by the identity that was added to it.
    if (this.clientId === entry.clientId || this.clientId === null) this.#checkSize(entry.state, 'presence state')
    if (announces) room.announce(this, entry)
    else room.updatePresence(this, entry)
  }

  #broadcast(room: Room, json: Uint8Array): void {
    const { clock, limits } = this.#context
    this.#checkSize(json, 'event')
    const event = readJson(json) as Json
    const now = clock.now()
    if (this.#eventsThisSecond === 0 || now - this.#eventSecond >= 1000) {
      this.#eventSecond = now
      this.#eventsThisSecond = 0
    }
    const over = ++this.#eventsThisSecond - limits.eventsPerSecond
    if (over <= 0) room.broadcast({ clientId: this.clientId, user: this.grant.user, event }, this)
    else if (over <= 1)
      this.#notify('event_rate', `events past the limit of ${limits.eventsPerSecond} a second are dropped`)
  }

  #checkSize(json: Uint8Array, what: string): void {
    const { presenceBytes } = this.#context.limits
    if (json.length > presenceBytes)
      throw new Refusal('over_limit', `the ${what} is past the limit of ${presenceBytes} bytes`)
  }

  #notify(code: Notice['code'], message: string): void {
    if (this.isNative) this.send([Packet.of({ type: 'notice', code, message })])
  }

  #welcome(room: Room): Packet {
    const { user, info, access, expiresAt } = this.grant
    const { presenceBytes, messageBytes, eventsPerSecond } = this.#context.limits
    return Packet.of({
      type: 'welcome',
      user,
      info,
      access,
      generation: room.replica.generation,
      expiresInMs: expiresAt === null ? null : expiresAt - this.#context.clock.date(),
      limits: { presenceBytes, messageBytes, eventsPerSecond },
    })
  }

  #fail(error: unknown): void {
    const refusal = refusalFor(error)
    if (!refusal) this.#context.events.emit('failed', this.roomName, error)
    this.refuse(refusal ?? new Refusal('unavailable', 'the server failed: try again'))
  }

  #end(): void {
    const state = this.#state
    if (state.name === 'ended') return
    this.#state = ENDED
    this.#inbox.discard()
    this.#hub.forget(this)
    if (state.name === 'greeting') state.cancelDeadline()
    if (state.name !== 'joined' && state.name !== 'leaving') return
    state.admission.room.leave(this)
    state.admission.release()
  }
}
