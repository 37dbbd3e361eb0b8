import { type Field, MalformedError, pack, Reader } from '@symphony/protocol'
import type { Context } from '../context.ts'
import { blockList, readBlockList } from '../util/bytes.ts'
import { PRESENCE_LEASE_MS, type RemotePresence } from './presence.ts'

const SIGNAL_FORMAT = 1

/** Two repeats in a row may be lost before another server's users vanish. */
const REPEAT_MS = PRESENCE_LEASE_MS / 3 - 1000

export interface Signal {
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

  constructor(context: Context, room: string, self: string) {
    this.#context = context
    this.#room = room
    this.#self = self
  }

  get isPresent(): boolean {
    return this.#present
  }

  /** A server has joined, and knows nobody yet. */
  joined(): void {
    this.#heard()
    this.#repeatAt = 0
  }

  counted(followers: number, askedAt: number): void {
    if (followers > 1) this.#arrive()
    else if (askedAt > this.#heardAt) this.#present = false
  }

  /** Whether it is time to tell of all local users, not only of those that changed. */
  isRepeatDue(now: number): boolean {
    return this.#present && now >= this.#repeatAt
  }

  repeated(now: number): void {
    this.#repeatAt = now + REPEAT_MS
  }

  send({ presence, events }: Signal): void {
    if (presence.length === 0 && events.length === 0) return
    const fields: Field[] = [SIGNAL_FORMAT, this.#self, presence.length]
    for (const { clientId, clock, user, state } of presence) fields.push(clientId, clock, user ?? '', state)
    this.#context.journal.signal(this.#room, pack([...fields, ...blockList(events)]))
  }

  /** Null for this server's own signal, and for one that this release cannot read. */
  receive(message: Uint8Array): Signal | null {
    const reader = new Reader(message)
    try {
      if (reader.uint() !== SIGNAL_FORMAT || reader.string() === this.#self) return null
      this.#heard()
      const presence = Array.from({ length: reader.count() }, () => ({
        clientId: reader.uint(),
        clock: reader.uint(),
        user: reader.string() || null,
        state: reader.block(),
      }))
      return { presence, events: readBlockList(reader) }
    } catch (error) {
      if (error instanceof MalformedError) return null
      throw error
    }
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
