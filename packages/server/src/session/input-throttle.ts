import { KiB } from '../limits.ts'
import type { Cancel, Clock } from '../support/clock.ts'
import type { Connection } from './connection.ts'
import type { Share } from './share.ts'

const RETRY_MS = 25

/** Past either, the transport stops reading, and the client's own buffers fill instead. */
const PAUSE_AT_BYTES = 64 * KiB
const PAUSE_AT_MESSAGES = 256

export interface Consumer {
  /** Whose time the messages take. */
  readonly share: Share
  /** False if the message has to wait. */
  consume(message: Uint8Array): boolean
  /** Waiting messages were consumed. */
  progressed(): void
}

/** Passes one connection's input on in order. Nothing is dropped: a user past their fair share is read more slowly. */
export class InputThrottle {
  queuedBytes = 0
  readonly #clock: Clock
  readonly #connection: Connection
  readonly #consumer: Consumer
  #queue: Uint8Array[] | null = null
  #paused = false
  #cancelRetry: Cancel | null = null

  constructor(clock: Clock, connection: Connection, consumer: Consumer) {
    this.#clock = clock
    this.#connection = connection
    this.#consumer = consumer
  }

  get isEmpty(): boolean {
    return this.#queue === null
  }

  push(message: Uint8Array): void {
    if (this.#queue === null && this.#offer(message)) return
    this.#queue ??= []
    this.#queue.push(message)
    this.queuedBytes += message.length
    if (!this.#paused && (this.queuedBytes > PAUSE_AT_BYTES || this.#queue.length > PAUSE_AT_MESSAGES)) {
      this.#paused = true
      this.#connection.pause()
    }
  }

  /** Offers the waiting messages again. */
  wake(): void {
    this.#endRetry()
    const queue = this.#queue
    if (!queue) return
    let taken = 0
    for (const message of queue) {
      if (!this.#offer(message) || this.#queue !== queue) break
      this.queuedBytes -= message.length
      taken++
    }
    if (this.#queue !== queue || taken === 0) return
    queue.splice(0, taken)
    if (queue.length === 0) this.discard()
    this.#consumer.progressed()
  }

  /** Empties the queue, and reads on. */
  discard(): void {
    this.#endRetry()
    this.#queue = null
    this.queuedBytes = 0
    if (this.#paused) this.#connection.resume()
    this.#paused = false
  }

  #offer(message: Uint8Array): boolean {
    const { share } = this.#consumer
    if (share.isThrottled) {
      share.wait(this)
      return false
    }
    const start = this.#clock.now()
    const isConsumed = this.#consumer.consume(message)
    const end = this.#clock.now()
    if (isConsumed) share.charge(end - start, end)
    else this.#cancelRetry = this.#clock.after(RETRY_MS, () => this.wake())
    return isConsumed
  }

  #endRetry(): void {
    this.#cancelRetry?.()
    this.#cancelRetry = null
  }
}
