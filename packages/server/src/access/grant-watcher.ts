import { type Cancel, type Clock, every } from '../support/clock.ts'
import type { Refusal } from '../support/errors.ts'
import type { Authorizer, Grant } from './authorizer.ts'

const WATCH_MS = 250

/** A connection that has a grant. */
export interface Grantee {
  readonly roomName: string
  readonly grant: Grant
  grantEnded(refusal: Refusal): void
}

/** Tells connections when their token expires or is revoked. One timer serves all, and runs only while there are any. */
export class GrantWatcher {
  readonly #authorizer: Authorizer
  readonly #clock: Clock
  readonly #grantees = new Set<Grantee>()
  #stop: Cancel | null = null

  constructor(authorizer: Authorizer, clock: Clock) {
    this.#authorizer = authorizer
    this.#clock = clock
  }

  add(grantee: Grantee): void {
    if (!grantee.grant.validity) return
    this.#grantees.add(grantee)
    this.#stop ??= every(this.#clock, WATCH_MS, () => this.#check())
  }

  delete(grantee: Grantee): void {
    if (!this.#grantees.delete(grantee) || this.#grantees.size > 0) return
    this.#stop?.()
    this.#stop = null
  }

  #check(): void {
    for (const grantee of this.#grantees) {
      const refusal = this.#authorizer.recheck(grantee.grant, grantee.roomName)
      if (refusal) grantee.grantEnded(refusal)
    }
  }
}
