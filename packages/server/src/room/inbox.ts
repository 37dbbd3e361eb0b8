import type { Context } from '../context.ts'
import { KiB } from '../limits.ts'
import type { Cancel, Connection } from '../ports.ts'

/** The processor time that a connection may take at a stretch. */
const BURST_MS = 5
const MAX_REST_MS = 1000
const RETRY_MS = 25

/** Past either, the transport stops reading, and the client's own buffers fill instead. */
const PAUSE_AT_BYTES = 64 * KiB
const PAUSE_AT_MESSAGES = 256

export interface Consumer {
  /** False if the message has to wait. */
  consume(message: Uint8Array): boolean
  /** No message is waiting any longer. */
  drained(): void
}

/** One connection's input, in order. Nothing is dropped: a client past its fair share is read more slowly. */
export class Inbox {
  readonly #context: Context
  readonly #connection: Connection
  readonly #consumer: Consumer
  #queue: Uint8Array[] | null = null
  #queuedBytes = 0
  #paused = false
  #cancelRest: Cancel | null = null
  /** Runs ahead of the clock while the connection takes more than half of the processor. */
  #paidUntil = 0

  constructor(context: Context, connection: Connection, consumer: Consumer) {
    this.#context = context
    this.#connection = connection
    this.#consumer = consumer
  }

  get isEmpty(): boolean {
    return this.#queue === null
  }

  push(message: Uint8Array): void {
    if (this.#queue === null && this.#cancelRest === null && this.#offer(message)) return
    this.#queue ??= []
    this.#queue.push(message)
    this.#queuedBytes += message.length
    if (!this.#paused && (this.#queuedBytes > PAUSE_AT_BYTES || this.#queue.length > PAUSE_AT_MESSAGES)) {
      this.#paused = true
      this.#connection.pause()
    }
  }

  /** Offers the waiting messages again. */
  wake(): void {
    this.#endRest()
    const queue = this.#queue
    if (!queue) return
    let taken = 0
    for (const message of queue) {
      if (this.#queue !== queue || this.#cancelRest || !this.#offer(message)) break
      this.#queuedBytes -= message.length
      taken++
    }
    if (this.#queue !== queue) return
    queue.splice(0, taken)
    if (queue.length > 0) return
    this.#reopen()
    this.#consumer.drained()
  }

  discard(): void {
    this.#endRest()
    this.#reopen()
  }

  #offer(message: Uint8Array): boolean {
    const { clock } = this.#context
    const start = clock.now()
    if (!this.#consumer.consume(message)) {
      this.#cancelRest = clock.after(RETRY_MS, () => this.wake())
      return false
    }
    const end = clock.now()
    this.#paidUntil = Math.max(this.#paidUntil, start) + 2 * (end - start)
    if (this.#paidUntil - end > BURST_MS) this.#rest(this.#paidUntil - end)
    return true
  }

  /** The more connections rest, the longer each does, so that together they leave half of the processor. */
  #rest(owedMs: number): void {
    const context = this.#context
    const cancel = context.clock.after(Math.min(MAX_REST_MS, owedMs * ++context.resting), () => this.wake())
    this.#paidUntil = 0
    this.#cancelRest = (): void => {
      context.resting--
      cancel()
    }
  }

  #endRest(): void {
    this.#cancelRest?.()
    this.#cancelRest = null
  }

  #reopen(): void {
    this.#queue = null
    this.#queuedBytes = 0
    if (this.#paused) this.#connection.resume()
    this.#paused = false
  }
}
