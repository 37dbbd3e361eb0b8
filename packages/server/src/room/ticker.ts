import type { Cancel, Clock } from '../ports.ts'

export const MAX_TICK_MS = 25

/** Without a tick, this many socket writes a second would be asked for when the tick reaches its longest. */
const FULL_LOAD_WRITES_PER_SECOND = 15_000
const LOAD_WINDOW_MS = 200

export interface Flushable {
  flush(): void
}

/**
 * One timer that flushes every room with output. Socket writes are most of a server's work, so output is gathered
 * for a tick and written once per socket. The tick is 0 on an idle server and grows with load.
 */
export class Ticker {
  readonly #clock: Clock
  #due = new Set<Flushable>()
  #cancel: Cancel | null = null
  #tickMs = 0
  #writes = 0
  #windowStart: number

  constructor(clock: Clock) {
    this.#clock = clock
    this.#windowStart = clock.now()
  }

  /** `writes` is how many sockets the new output is for. */
  schedule(room: Flushable, writes: number): void {
    this.#writes += writes
    this.#due.add(room)
    this.#cancel ??= this.#clock.after(this.#measure(), this.#tick)
  }

  stop(): void {
    this.#cancel?.()
    this.#cancel = null
    this.#due.clear()
  }

  #measure(): number {
    const now = this.#clock.now()
    const elapsedMs = now - this.#windowStart
    if (elapsedMs >= LOAD_WINDOW_MS) {
      const load = (this.#writes * 1000) / elapsedMs / FULL_LOAD_WRITES_PER_SECOND
      this.#tickMs = Math.floor(MAX_TICK_MS * Math.min(1, load))
      this.#writes = 0
      this.#windowStart = now
    }
    return this.#tickMs
  }

  readonly #tick = (): void => {
    const due = this.#due
    this.#due = new Set()
    this.#cancel = null
    for (const room of due) room.flush()
  }
}
