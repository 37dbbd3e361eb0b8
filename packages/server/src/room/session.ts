import { decodeClientMessage, type Hello } from '@symphony/protocol'
import { type Grant, OPEN_GRANT } from '../access/gate.ts'
import { renew } from '../access/renewal.ts'
import type { Bearer } from '../access/watch.ts'
import type { Context } from '../context.ts'
import { Refusal, refusalFor, serverFailed } from '../errors.ts'
import type { Cancel, Connection } from '../ports.ts'
import { Dialogue, type Speaker } from './dialogue.ts'
import type { Admission, Hub, Newcomer } from './hub.ts'
import { type Consumer, Inbox } from './inbox.ts'
import { Output } from './output.ts'
import type { Packet } from './packet.ts'
import { Tally } from './tally.ts'

const RENEWALS_PER_SECOND = 10

type State =
  | { name: 'greeting'; cancelDeadline: Cancel }
  | { name: 'admitting' }
  | { name: 'joined'; admission: Admission; dialogue: Dialogue }
  /** The client has gone, and what it sent before is still being read. */
  | { name: 'leaving'; admission: Admission; dialogue: Dialogue }
  | { name: 'ended' }

const ADMITTING: State = { name: 'admitting' }
const ENDED: State = { name: 'ended' }

/** The life of one client's connection, over any transport: its hello, its place in a room, its tokens and its end. */
export class Session implements Speaker, Bearer, Newcomer, Consumer {
  readonly isNative: boolean
  readonly roomName: string
  grant: Grant = OPEN_GRANT
  clientId: number | null = null
  isAuthorized = false
  readonly #hub: Hub
  readonly #context: Context
  readonly #connection: Connection
  readonly #inbox: Inbox
  readonly #output: Output
  #state: State = ADMITTING
  #renewals: Tally | null = null
  #isRenewing = false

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
    const dialogue = new Dialogue(this.#context, this, room)
    this.#state = { name: 'joined', admission, dialogue }
    this.grant = grant
    if (room.closedBy) {
      this.refuse(room.closedBy)
      return
    }
    this.#hub.watch.add(this)
    dialogue.open()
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

  lapsed(refusal: Refusal): void {
    // What a client left behind arrived while its token was good.
    if (this.#state.name !== 'leaving' || refusal.code !== 'token_expired') this.refuse(refusal)
  }

  // ConnectionListener

  receive(message: Uint8Array): void {
    if (this.#state.name !== 'ended') this.#inbox.push(message)
  }

  silent(): void {
    if (this.#state.name === 'joined') this.#state.admission.room.hide(this)
  }

  disconnected(): void {
    const state = this.#state
    if (state.name === 'joined' && !this.#inbox.isEmpty) {
      this.#state = { ...state, name: 'leaving' }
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
      const isHere = state.name === 'joined'
      if (isHere && this.isNative && message.type === 'token') return this.#takeToken(message.token, state.dialogue)
      if (state.name !== 'greeting') return state.dialogue.handle(message, isHere)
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
      const grant = await this.#hub.authorize(this.roomName, token)
      this.isAuthorized = true
      if (this.#state.name !== 'ended') this.join(await this.#hub.admit(this.roomName, grant, { generation, initial }))
    } catch (error) {
      this.#fail(error)
    }
  }

  /** Other messages go on under the old grant while the token is verified. Another token waits. */
  #takeToken(token: string, dialogue: Dialogue): boolean {
    if (this.#isRenewing) return false
    this.#renewals ??= new Tally()
    if (this.#renewals.add(this.#context.clock.now()) > RENEWALS_PER_SECOND) {
      throw new Refusal('unavailable', `past the limit of ${RENEWALS_PER_SECOND} tokens a second`)
    }
    void this.#renew(token, dialogue)
    return true
  }

  async #renew(token: string, dialogue: Dialogue): Promise<void> {
    this.#isRenewing = true
    try {
      this.grant = await renew(this.#hub.gate, this.grant, token, this.roomName)
      this.send([dialogue.welcome()])
    } catch (error) {
      if (this.#state.name === 'joined') this.#fail(error)
    }
    this.#isRenewing = false
  }

  #fail(error: unknown): void {
    const refusal = refusalFor(error)
    if (!refusal) this.#context.events.emit('failed', this.roomName, error)
    this.refuse(refusal ?? serverFailed())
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
