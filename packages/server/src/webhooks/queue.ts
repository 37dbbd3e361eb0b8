import { backoffMs, sleep, within } from '../clock.ts'
import type { Cancel, Clock } from '../ports.ts'
import type { Message } from './sender.ts'

/** Rooms with something to send. Deletions have as much room again, since no later message makes up for one. */
export const MAX_ROOMS = 10_000
export const AT_ONCE = 8
export const MAX_TRIES = 20
const FIRST_RETRY_MS = 1000
const LAST_RETRY_MS = 300_000
/** A sender rests after a failure, so a receiver that refuses at once costs little however many rooms wait. */
const REST_MS = 250

export interface Outlet {
  /** Tells whether it was delivered. */
  send(message: Message): Promise<boolean>
  dropped(count: number, why: string): void
}

/** One room's messages: at most a deletion, and then an update. */
interface Line {
  room: string
  waiting: Array<{ message: Message; tries: number }>
  /** In a row. A newer message does not cut the backoff short. */
  failures: number
  cancelRetry: Cancel | null
}

/** Delivers each room's messages in order, one at a time. A newer message replaces those that it makes pointless. */
export class DeliveryQueue {
  readonly #clock: Clock
  readonly #outlet: Outlet
  readonly #lines = new Map<string, Line>()
  /** The lines that are neither being sent nor waiting for a retry, oldest first. */
  readonly #ready = new Set<Line>()
  #senders = 0
  /** Set while it finishes. */
  #onEmpty: (() => void) | null = null

  constructor(clock: Clock, outlet: Outlet) {
    this.#clock = clock
    this.#outlet = outlet
  }

  add(message: Message): void {
    const { room } = message
    const isDeletion = message.type === 'room.deleted'
    const line = this.#lines.get(room)
    if (line) {
      const kept = isDeletion ? [] : line.waiting.filter((earlier) => earlier.message.type === 'room.deleted')
      line.waiting = [...kept, { message, tries: 0 }]
    } else if (this.#lines.size >= (isDeletion ? 2 * MAX_ROOMS : MAX_ROOMS)) {
      this.#outlet.dropped(1, 'the queue is full')
    } else {
      const opened = { room, waiting: [{ message, tries: 0 }], failures: 0, cancelRetry: null }
      this.#lines.set(room, opened)
      this.#makeReady(opened)
    }
  }

  /** Gives what is waiting one more try, and drops whatever is left after `deadlineMs`. */
  async finish(deadlineMs: number): Promise<void> {
    const emptied = new Promise<void>((resolve) => {
      this.#onEmpty = resolve
    })
    for (const line of this.#lines.values()) if (line.cancelRetry) this.#makeReady(line)
    if (this.#lines.size > 0) await within(this.#clock, deadlineMs, emptied, () => {})
    const left = [...this.#lines.values()].flatMap((line) => line.waiting.splice(0))
    this.#lines.clear()
    this.#ready.clear()
    if (left.length > 0) this.#outlet.dropped(left.length, 'the server stopped')
  }

  #makeReady(line: Line): void {
    line.cancelRetry?.()
    line.cancelRetry = null
    this.#ready.add(line)
    if (this.#senders < AT_ONCE) void this.#sendReady()
  }

  async #sendReady(): Promise<void> {
    this.#senders++
    // Whoever raised the event goes on first.
    await null
    for (const line of this.#ready) {
      this.#ready.delete(line)
      if (!(await this.#sendFirst(line)) && this.#lines.size > 0) await sleep(this.#clock, REST_MS)
    }
    this.#senders--
  }

  async #sendFirst(line: Line): Promise<boolean> {
    const [first] = line.waiting
    if (!first) return true
    const delivered = await this.#outlet.send(first.message)
    line.failures = delivered ? 0 : line.failures + 1
    if (line.waiting[0] === first && (delivered || ++first.tries === MAX_TRIES || this.#onEmpty)) {
      line.waiting.shift()
      if (!delivered) this.#outlet.dropped(1, 'its last try failed')
    }
    this.#schedule(line)
    return delivered
  }

  #schedule(line: Line): void {
    if (line.waiting.length === 0) {
      this.#lines.delete(line.room)
      if (this.#lines.size === 0) this.#onEmpty?.()
    } else if (line.failures === 0 || this.#onEmpty) {
      this.#makeReady(line)
    } else {
      const delayMs = backoffMs(this.#clock, line.failures - 1, FIRST_RETRY_MS, LAST_RETRY_MS)
      line.cancelRetry = this.#clock.after(delayMs, () => this.#makeReady(line))
    }
  }
}
