import { every } from '../clock.ts'
import type { Refusal } from '../errors.ts'
import type { Cancel, Clock } from '../ports.ts'
import type { Gate, Grant } from './gate.ts'

const WATCH_MS = 250

export interface Bearer {
  readonly roomName: string
  readonly grant: Grant
  lapsed(refusal: Refusal): void
}

/** Tells connections when their token expires or is revoked. One timer serves all, and runs only while there are any. */
export class Watch {
  readonly #gate: Gate
  readonly #clock: Clock
  readonly #bearers = new Set<Bearer>()
  #stop: Cancel | null = null

  constructor(gate: Gate, clock: Clock) {
    this.#gate = gate
    this.#clock = clock
  }

  add(bearer: Bearer): void {
    if (!bearer.grant.term) return
    this.#bearers.add(bearer)
    this.#stop ??= every(this.#clock, WATCH_MS, () => this.#check())
  }

  delete(bearer: Bearer): void {
    if (!this.#bearers.delete(bearer) || this.#bearers.size > 0) return
    this.#stop?.()
    this.#stop = null
  }

  #check(): void {
    for (const bearer of this.#bearers) {
      const refusal = this.#gate.lapseOf(bearer.grant, bearer.roomName)
      if (refusal) bearer.lapsed(refusal)
    }
  }
}
