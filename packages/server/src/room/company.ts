import { type Field, MalformedError, pack, Reader } from '@symphony/protocol'
import type { Context } from '../context.ts'
import { blockList, readBlockList } from '../util/bytes.ts'
import { PRESENCE_LEASE_MS, type RemotePresence } from './presence.ts'

const SIGNAL_FORMAT = 1

/** Two repeats in a row may be lost before another server's users vanish. */
const REPEAT_MS = PRESENCE_LEASE_MS / 3 - 1000

export interface Signal {
  /** How many connections its sender has to the room. */
  connections: number
  presence: RemotePresence[]
  /** Encoded `event` messages. */
  events: Uint8Array[]
}

/** A room's other servers, to which presence and events go. While there are none, nothing is sent. */
export class Company {
  readonly #context: Context
  readonly #room: string
  readonly #self: string
  #present = false
  #heardAt = Number.NEGATIVE_INFINITY
  #repeatAt = 0
  /** How many other servers follow the room; null until the journal has said. */
  #expected: number | null = null
  #others: Map<string, { connections: number; at: number }> | null = null
  #toldConnections = 0

  constructor(context: Context, room: string, self: string) {
    this.#context = context
    this.#room = room
    this.#self = self
  }

  get isPresent(): boolean {
    return this.#present
  }

  /** Whether every other server has told who is there. */
  get isKnown(): boolean {
    return !this.#context.journal.shared || (this.#expected !== null && (this.#others?.size ?? 0) >= this.#expected)
  }

  /** On the other servers. */
  get connections(): number {
    return this.#present ? [...this.#live().values()].reduce((sum, other) => sum + other.connections, 0) : 0
  }

  /** A server has joined, and knows nobody yet. */
  joined(): void {
    this.#heard()
    this.#repeatAt = 0
  }

  counted(followers: number, askedAt: number): void {
    this.#expected = followers - 1
    if (followers > 1) this.#arrive()
    else if (askedAt > this.#heardAt) this.#present = false
  }

  /** Whether it is time to tell of all local users, not only of those that changed. */
  isRepeatDue(now: number): boolean {
    return this.#present && now >= this.#repeatAt
  }

  /** A repeat goes out even if it is empty, since a server that has just joined waits for it. */
  send({ connections, presence, events }: Signal, isRepeat: boolean): void {
    if (isRepeat) this.#repeatAt = this.#context.clock.now() + REPEAT_MS
    else if (presence.length === 0 && events.length === 0 && connections === this.#toldConnections) return
    this.#toldConnections = connections
    const fields: Field[] = [SIGNAL_FORMAT, this.#self, connections, presence.length]
    for (const { clientId, clock, user, state } of presence) fields.push(clientId, clock, user ?? '', state)
    this.#context.journal.signal(this.#room, pack([...fields, ...blockList(events)]))
  }

  /** Null for this server's own signal, and for one that this release cannot read. */
  receive(message: Uint8Array): Signal | null {
    const reader = new Reader(message)
    try {
      const sender = reader.uint() === SIGNAL_FORMAT ? reader.string() : this.#self
      if (sender === this.#self) return null
      const connections = reader.uint()
      this.#heard()
      this.#live().set(sender, { connections, at: this.#heardAt })
      const presence = Array.from({ length: reader.count() }, () => ({
        clientId: reader.uint(),
        clock: reader.uint(),
        user: reader.string() || null,
        state: reader.block(),
      }))
      return { connections, presence, events: readBlockList(reader) }
    } catch (error) {
      if (error instanceof MalformedError) return null
      throw error
    }
  }

  #live(): Map<string, { connections: number; at: number }> {
    const since = this.#context.clock.now() - PRESENCE_LEASE_MS
    this.#others ??= new Map()
    for (const [sender, { at }] of this.#others) if (at < since) this.#others.delete(sender)
    return this.#others
  }

  #heard(): void {
    this.#heardAt = this.#context.clock.now()
    this.#arrive()
  }

  #arrive(): void {
    if (!this.#present) this.#repeatAt = 0
    this.#present = true
  }
}
