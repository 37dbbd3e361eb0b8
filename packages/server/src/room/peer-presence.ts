import { type Field, MalformedError, pack, Reader } from '@symphony/protocol'
import type { Context } from '../context.ts'
import { blockList, readBlockList } from '../support/bytes.ts'
import { randomId } from '../support/clock.ts'
import { PRESENCE_LEASE_MS, type RemotePresence } from './presence.ts'

const SIGNAL_FORMAT = 1

/** Two repeats in a row may be lost before another server's users vanish. */
const REPEAT_MS = PRESENCE_LEASE_MS / 3 - 1000

/** A message between the servers that hold a room. It is not stored. */
export interface Signal {
  /** How many connections its sender has to the room. */
  connections: number
  presence: RemotePresence[]
  /** Encoded `event` messages. */
  events: Uint8Array[]
}

/** Exchanges presence and events with the other servers that hold a room. While there are none, nothing is sent. */
export class PeerPresence {
  readonly #context: Context
  readonly #room: string
  readonly #self: string
  #hasPeers = false
  #heardAt = Number.NEGATIVE_INFINITY
  #repeatAt = 0
  /** How many other servers follow the room; null until the journal has said. */
  #expected: number | null = null
  readonly #others = new Map<string, { connections: number; at: number }>()
  #sentConnections = 0

  constructor(context: Context, room: string) {
    this.#context = context
    this.#room = room
    this.#self = randomId(context.clock)
  }

  get hasPeers(): boolean {
    return this.#hasPeers
  }

  /** Whether every other server has told who is there. */
  get isKnown(): boolean {
    return this.#expected !== null && this.#others.size >= this.#expected
  }

  /** On the other servers. */
  get connections(): number {
    return this.#hasPeers ? [...this.#live().values()].reduce((sum, other) => sum + other.connections, 0) : 0
  }

  /** A server has joined, and knows nobody yet. */
  joined(): void {
    this.#heard()
    this.#repeatAt = 0
  }

  /** At `askedAt` or later, this many servers followed the room, this one included. */
  counted(followers: number, askedAt: number): void {
    this.#expected = followers - 1
    if (followers > 1) this.#notePeers()
    else if (askedAt > this.#heardAt) this.#hasPeers = false
  }

  /** Whether it is time to tell of all local users, not only of those that changed. */
  isRepeatDue(now: number): boolean {
    return this.#hasPeers && now >= this.#repeatAt
  }

  /** A repeat goes out even if it is empty, since a server that has just joined waits for it. */
  send({ connections, presence, events }: Signal, isRepeat: boolean): void {
    if (isRepeat) this.#repeatAt = this.#context.clock.now() + REPEAT_MS
    else if (presence.length === 0 && events.length === 0 && connections === this.#sentConnections) return
    this.#sentConnections = connections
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
    for (const [sender, { at }] of this.#others) if (at < since) this.#others.delete(sender)
    return this.#others
  }

  #heard(): void {
    this.#heardAt = this.#context.clock.now()
    this.#notePeers()
  }

  #notePeers(): void {
    if (!this.#hasPeers) this.#repeatAt = 0
    this.#hasPeers = true
  }
}
