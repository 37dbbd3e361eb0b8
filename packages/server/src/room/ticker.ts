import type { Cancel, Clock } from '../ports.ts'

const MAX_TICK_MS = 10

/** Without ticks, this many socket writes a second would be asked for when all waits reach their longest. */
const FULL_LOAD_WRITES_PER_SECOND = 15_000
const LOAD_WINDOW_MS = 200

export interface Flushable {
  /** Does all that is due by `dueBy`. */
  flush(dueBy: number): void
}

/**
 * One timer that flushes every room with output. Socket writes are most of a server's work, so output is gathered
 * and written once per socket. Nothing waits on an idle server, and waits grow with load.
 */
export class Ticker {
  readonly #clock: Clock
  #due = new Map<Flushable, number>()
  #cancel: Cancel | null = null
  #load = 0
  #writes = 0
  #windowStart: number

  constructor(clock: Clock) {
    this.#clock = clock
    this.#windowStart = clock.now()
  }

  /** When new output for this many sockets is due, if at full load it may wait `longestMs`. */
  dueAt(writes: number, longestMs: number): number {
    const now = this.#clock.now()
    const elapsedMs = now - this.#windowStart
    this.#writes += writes
    if (elapsedMs >= LOAD_WINDOW_MS) {
      const load = (this.#writes * 1000) / elapsedMs / FULL_LOAD_WRITES_PER_SECOND
      this.#load = load * MAX_TICK_MS < 1 ? 0 : Math.min(1, load)
      this.#writes = 0
      this.#windowStart = now
    }
    return now + this.#load * longestMs
  }

  /** Flushes the room at the last tick before `at`. */
  schedule(room: Flushable, at: number): void {
    if (at < (this.#due.get(room) ?? Number.POSITIVE_INFINITY)) this.#due.set(room, at)
    this.#cancel ??= this.#clock.after(this.#tickMs, this.#tick)
  }

  stop(): void {
    this.#cancel?.()
    this.#cancel = null
    this.#due.clear()
  }

  get #tickMs(): number {
    return Math.floor(MAX_TICK_MS * this.#load)
  }

  readonly #tick = (): void => {
    const due = this.#due
    const dueBy = this.#load === 0 ? Number.MAX_VALUE : this.#clock.now() + this.#tickMs
    this.#due = new Map()
    this.#cancel = null
    for (const [room, at] of due) {
      if (at <= dueBy) room.flush(dueBy)
      else this.schedule(room, at)
    }
  }
}
