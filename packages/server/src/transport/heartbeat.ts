import type { Context } from '../context.ts'
import { type Cancel, every } from '../support/clock.ts'

/** A beat visits one group at a time, so that many connections cause no long pause. */
const GROUPS = 20

/** One timer for all of a transport's connections. */
export class Heartbeat<Beating extends { beat(): void }> {
  readonly stop: Cancel
  readonly #groups = Array.from({ length: GROUPS }, () => new Set<Beating>())
  #joined = 0

  constructor({ clock, timings }: Context) {
    let turn = 0
    this.stop = every(clock, timings.heartbeatMs / GROUPS, () => {
      for (const connection of this.#group(turn++)) connection.beat()
    })
  }

  /** The set that a new connection is to stay in while it is open. */
  nextGroup(): Set<Beating> {
    return this.#group(this.#joined++)
  }

  *connections(): Generator<Beating> {
    for (const group of this.#groups) yield* group
  }

  #group(turn: number): Set<Beating> {
    return this.#groups[turn % GROUPS] as Set<Beating>
  }
}
