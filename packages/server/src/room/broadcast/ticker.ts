import type { Cancel, Clock } from '../../support/clock.ts'
import { type Deferred, deferred } from '../../support/deferred.ts'
import { LoadEstimate } from './load-estimate.ts'

export const MAX_TICK_MS = 10

export interface Flushable {
  flush(): void
}

/**
 * One timer that flushes every room with output. Socket writes are most of a server's work, so output is gathered
 * and written once per socket. Nothing waits on an idle server, and waits grow with load.
 */
export class Ticker {
  readonly load: LoadEstimate = new LoadEstimate()
  readonly #clock: Clock
  readonly #due = new Map<Flushable, number>()
  #cancel: Cancel | null = null
  /** No room that is due from this time on needs an earlier tick than the one that is set. */
  #setFor = Number.POSITIVE_INFINITY

  #gathering: Deferred | null = null
  #isFlushDue = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Flushes the room at the last tick before `at`. */
  schedule(room: Flushable, at: number): void {
    if (at < (this.#due.get(room) ?? Number.POSITIVE_INFINITY)) this.#due.set(room, at)
    this.#setTimer(at)
  }

  /**
   * Under load, resolves just before the next tick. Edits would wait for that tick in any case, and cost less when
   * they are applied together, while their code is in the processor's cache.
   */
  beforeTick(): Promise<unknown> | null {
    if (this.#isFlushDue || (!this.#gathering && this.#tickMs === 0)) return null
    this.#setTimer(this.#clock.now())
    this.#gathering ??= deferred()
    return this.#gathering.promise
  }

  stop(): void {
    this.#cancel?.()
    this.#gathering?.resolve(null)
    this.#due.clear()
    this.#forgetTimer()
  }

  #setTimer(at: number): void {
    if (at >= this.#setFor || this.#isFlushDue) return
    // A loaded server ticks at an even pace, and an idle one only when a busy room's time has come.
    const tickMs = this.#tickMs
    const waitMs = tickMs > 0 ? 0 : Math.max(0, Math.ceil(at - this.#clock.now()))
    this.#cancel?.()
    this.#cancel = this.#clock.after(tickMs + waitMs, this.#tick)
    this.#setFor = waitMs > 0 ? at : Number.NEGATIVE_INFINITY
  }

  get #tickMs(): number {
    return Math.floor(MAX_TICK_MS * this.load.levelAt(this.#clock.now()))
  }

  #forgetTimer(): void {
    this.#cancel = null
    this.#setFor = Number.POSITIVE_INFINITY
  }

  readonly #tick = (): void => {
    if (!this.#gathering) {
      this.#flush()
      return
    }
    this.#gathering.resolve(null)
    this.#gathering = null
    this.#isFlushDue = true
    this.#cancel = this.#clock.after(0, this.#flush)
  }

  readonly #flush = (): void => {
    this.#isFlushDue = false
    const dueBy = this.#clock.now() + Math.max(1, this.#tickMs)
    const rooms: Flushable[] = []
    this.#forgetTimer()
    this.#due.forEach((at, room) => {
      if (at <= dueBy) rooms.push(room)
      else this.#setTimer(at)
    })
    for (const room of rooms) this.#due.delete(room)
    for (const room of rooms) room.flush()
  }
}
