import { backoffMs } from '@symphony/protocol'
import { type Cancel, type Clock, sleep, within } from '../../support/clock.ts'
import type { Message } from './sender.ts'

/** The most rooms with messages waiting. Deletions may double it, since no later message replaces one. */
export const MAX_ROOMS = 10_000
export const AT_ONCE = 8
export const MAX_TRIES = 20
const FIRST_RETRY_MS = 1000
const LAST_RETRY_MS = 300_000
/** A sender pauses after a failure, so a receiver that refuses at once costs little however many rooms wait. */
const PAUSE_MS = 250

export interface Delivery {
  /** Tells whether it was delivered. */
  send(message: Message): Promise<boolean>
  dropped(count: number, why: string): void
}

/** One room's messages: at most a deletion, and then an update. */
interface RoomQueue {
  room: string
  waiting: Array<{ message: Message; tries: number }>
  /** Consecutive failures. A newer message does not cut the backoff short. */
  failures: number
  cancelRetry: Cancel | null
}

/** Delivers each room's messages in order, one at a time. A newer message replaces those that it makes pointless. */
export class DeliveryQueue {
  readonly #clock: Clock
  readonly #delivery: Delivery
  readonly #queues = new Map<string, RoomQueue>()
  /** The queues that are neither being sent nor waiting for a retry, oldest first. */
  readonly #ready = new Set<RoomQueue>()
  #senders = 0
  /** Set once `finish` is called. */
  #onEmpty: (() => void) | null = null

  constructor(clock: Clock, delivery: Delivery) {
    this.#clock = clock
    this.#delivery = delivery
  }

  add(message: Message): void {
    const { room } = message
    const isDeletion = message.type === 'room.deleted'
    const queue = this.#queues.get(room)
    if (queue) {
      const kept = isDeletion ? [] : queue.waiting.filter((earlier) => earlier.message.type === 'room.deleted')
      queue.waiting = [...kept, { message, tries: 0 }]
    } else if (this.#queues.size >= (isDeletion ? 2 * MAX_ROOMS : MAX_ROOMS)) {
      this.#delivery.dropped(1, 'the queue is full')
    } else {
      const opened = { room, waiting: [{ message, tries: 0 }], failures: 0, cancelRetry: null }
      this.#queues.set(room, opened)
      this.#makeReady(opened)
    }
  }

  /** Gives what is waiting one more try, and drops whatever is left after `deadlineMs`. */
  async finish(deadlineMs: number): Promise<void> {
    const emptied = new Promise<void>((resolve) => {
      this.#onEmpty = resolve
    })
    for (const queue of this.#queues.values()) if (queue.cancelRetry) this.#makeReady(queue)
    if (this.#queues.size > 0) await within(this.#clock, deadlineMs, emptied, () => {})
    const left = [...this.#queues.values()].flatMap((queue) => queue.waiting.splice(0))
    this.#queues.clear()
    this.#ready.clear()
    if (left.length > 0) this.#delivery.dropped(left.length, 'the server stopped')
  }

  #makeReady(queue: RoomQueue): void {
    queue.cancelRetry?.()
    queue.cancelRetry = null
    this.#ready.add(queue)
    if (this.#senders < AT_ONCE) void this.#sendReady()
  }

  async #sendReady(): Promise<void> {
    this.#senders++
    // Lets the code that emitted the event finish first.
    await null
    for (const queue of this.#ready) {
      this.#ready.delete(queue)
      if (!(await this.#sendFirst(queue)) && this.#queues.size > 0) await sleep(this.#clock, PAUSE_MS)
    }
    this.#senders--
  }

  async #sendFirst(queue: RoomQueue): Promise<boolean> {
    const [first] = queue.waiting
    if (!first) return true
    const delivered = await this.#delivery.send(first.message)
    queue.failures = delivered ? 0 : queue.failures + 1
    if (queue.waiting[0] === first && (delivered || ++first.tries === MAX_TRIES || this.#onEmpty)) {
      queue.waiting.shift()
      if (!delivered) this.#delivery.dropped(1, 'its last try failed')
    }
    this.#schedule(queue)
    return delivered
  }

  #schedule(queue: RoomQueue): void {
    if (queue.waiting.length === 0) {
      this.#queues.delete(queue.room)
      if (this.#queues.size === 0) this.#onEmpty?.()
    } else if (queue.failures === 0 || this.#onEmpty) {
      this.#makeReady(queue)
    } else {
      const delayMs = backoffMs(queue.failures - 1, FIRST_RETRY_MS, LAST_RETRY_MS, this.#clock.random())
      queue.cancelRetry = this.#clock.after(delayMs, () => this.#makeReady(queue))
    }
  }
}
