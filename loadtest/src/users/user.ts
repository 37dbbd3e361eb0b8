import { encodeClientMessage, MalformedError, type ServerMessage } from '@symphony/protocol'
import { Connection, type Conversation } from './connection.ts'
import type { Context } from './context.ts'
import { Copy } from './copy.ts'
import {
  clientIdOf,
  dueMsOf,
  editMessage,
  presenceMessage,
  readEdits,
  readPresence,
  stampOf,
  stateVectorOf,
  UNTIMED,
} from './wire.ts'

export interface Place {
  server: string
  room: string
  user: string
  seat: number
  seats: number
  readsPresence: boolean
}

/** A virtual user. It goes on editing while it is offline, and sends again whatever was not reported saved. */
export class User implements Conversation {
  readonly seat: number
  readonly readsPresence: boolean
  readonly copy: Copy
  readonly connection: Connection
  /** How many of its edits the server has reported saved. */
  saved = 0
  hasJoined = false
  readonly #context: Context
  /** The stamps of the edits after those. */
  readonly #unsaved: number[] = []
  /** How many edits there were when this line's step 2, its first counted message, was sent; null until then. */
  #editsAtSync: number | null = null
  #presenceClock = 0
  #joinDueMs = 0
  #stormMs: number | null = null
  #nowMs = 0

  constructor(context: Context, { server, room, user, seat, seats, readsPresence }: Place) {
    this.#context = context
    this.seat = seat
    this.readsPresence = readsPresence
    this.copy = new Copy(seats)
    this.connection = new Connection(context, { server, room, user, clientId: clientIdOf(seat) }, this)
  }

  get unsaved(): number {
    return this.#unsaved.length
  }

  /** Whether there is nothing more to wait for. */
  get isSettled(): boolean {
    return this.connection.isClosed || (this.connection.isLive && this.unsaved === 0)
  }

  join(dueMs: number): void {
    this.#joinDueMs = dueMs
    void this.connection.open()
  }

  edit(dueMs: number): void {
    const edit = this.saved + this.unsaved
    const isOnline = this.#editsAtSync !== null
    const stamp = isOnline ? stampOf(dueMs) : UNTIMED
    this.copy.add(this.seat, edit, stamp)
    this.#unsaved.push(stamp)
    this.#context.meter.counts.edits++
    if (isOnline) this.connection.send(editMessage('update', this.seat, edit, [stamp]))
  }

  move(dueMs: number): void {
    if (!this.connection.isLive) return
    this.#context.meter.counts.presence++
    this.connection.send(presenceMessage(this.seat, ++this.#presenceClock, stampOf(dueMs)))
  }

  dropInStorm(dueMs: number): void {
    this.#stormMs = dueMs
    this.#context.meter.counts.stormDropped++
    this.connection.drop()
  }

  // Conversation

  started(): void {
    this.connection.send(encodeClientMessage({ type: 'step1', stateVector: stateVectorOf(this.copy.counts) }))
    this.connection.send(presenceMessage(this.seat, ++this.#presenceClock, UNTIMED))
  }

  received(message: ServerMessage, nowMs: number): void {
    this.#nowMs = nowMs
    switch (message.type) {
      case 'awareness':
        readPresence(message.update, this.#sawPresence)
        break
      case 'update':
        readEdits(message.update, this.#sawEdit)
        break
      case 'saved':
        this.#markSaved(message.count)
        break
      case 'step1':
        this.#sendUnsaved()
        break
      case 'step2':
        readEdits(message.update, this.#sawEdit)
        this.#synced()
        break
      case 'notice':
        this.#context.meter.error(`notice_${message.code}`)
    }
  }

  ended(): void {
    this.#editsAtSync = null
  }

  /** Unlike the SDK, it leaves out what was reported saved: sending that again would hide its loss. */
  #sendUnsaved(): void {
    if (this.#editsAtSync !== null) return
    this.#editsAtSync = this.saved + this.unsaved
    this.connection.send(editMessage('step2', this.seat, this.saved, this.#unsaved))
  }

  #synced(): void {
    const { meter } = this.#context
    if (!this.hasJoined) meter.time('join', this.#nowMs - this.#joinDueMs)
    this.hasJoined = true
    if (this.#stormMs === null) return
    meter.cameBack(this.#nowMs - this.#stormMs)
    this.#stormMs = null
  }

  #markSaved(messages: number): void {
    if (messages === 0) return
    const edits = (this.#editsAtSync ?? Number.POSITIVE_INFINITY) + messages - 1
    if (edits > this.saved + this.unsaved) throw new MalformedError('more is reported saved than was sent')
    for (; this.saved < edits; this.saved++) {
      this.#context.meter.counts.saved++
      this.#time('saved', this.#unsaved.shift() as number)
    }
  }

  readonly #sawEdit = (seat: number, edit: number, stamp: number): void => {
    if (!this.copy.add(seat, edit, stamp)) return
    this.#context.meter.counts.delivered++
    this.#time('edit', stamp)
  }

  readonly #sawPresence = (seat: number, stamp: number): void => {
    if (seat !== this.seat) this.#time('presence', stamp)
  }

  /** What was due before this line synced waited for the join, which has a figure of its own. */
  #time(measure: 'edit' | 'presence' | 'saved', stamp: number): void {
    if (stamp === UNTIMED) return
    const dueMs = dueMsOf(stamp, this.#nowMs)
    if (dueMs >= this.connection.liveSinceMs) this.#context.meter.time(measure, this.#nowMs - dueMs)
  }
}
