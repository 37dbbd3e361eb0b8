import type { Clock } from '../support/clock.ts'
import { OverloadError } from '../support/errors.ts'
import { Gate } from '../support/gate.ts'

/** The processor time that a user may take at a stretch. */
const BURST_MS = 5
const MAX_DELAY_MS = 1000
const MAX_WAITING_JOBS = 8
const JOB_WAIT_MS = 30_000

/** What one user takes of a server, over all their connections. A connection with no user has a share of its own. */
export class Share {
  connections = 0
  isThrottled = false
  /** Large input that is being received, or waits to be applied. */
  inputBytes = 0
  readonly #shares: Shares
  /** Runs ahead of the clock while the user takes more than half of the processor. */
  #paidUntil = 0
  #waiting: Set<{ wake(): void }> | null = null
  #jobs: Gate | null = null

  constructor(shares: Shares) {
    this.#shares = shares
  }

  /** Work that may occupy a worker for long passes here, one job at a time. */
  get jobs(): Gate {
    this.#jobs ??= new Gate(1, {
      clock: this.#shares.clock,
      waiting: MAX_WAITING_JOBS,
      waitMs: JOB_WAIT_MS,
      refusal: () => new OverloadError('workers', `the user is past the limit of ${MAX_WAITING_JOBS} waiting jobs`),
    })
    return this.#jobs
  }

  /** Counts processor time that has just been used. The more users are throttled, the longer each is, so that together they leave half. */
  charge(ms: number, now: number = this.#shares.clock.now()): void {
    const shares = this.#shares
    this.#paidUntil = Math.max(this.#paidUntil, now - ms) + 2 * ms
    const owedMs = this.#paidUntil - now
    if (owedMs <= BURST_MS || this.isThrottled) return
    this.#paidUntil = 0
    this.isThrottled = true
    shares.clock.after(Math.min(MAX_DELAY_MS, owedMs * ++shares.throttled), () => this.#resume())
  }

  /** Wakes the reader after the throttle. The user's connections take turns. */
  wait(reader: { wake(): void }): void {
    this.#waiting ??= new Set()
    this.#waiting.add(reader)
  }

  #resume(): void {
    this.#shares.throttled--
    this.isThrottled = false
    for (const reader of this.#waiting ?? []) {
      if (this.isThrottled) return
      this.#waiting?.delete(reader)
      reader.wake()
    }
  }
}

/** The shares of the users who are connected to one server. */
export class Shares {
  readonly clock: Clock
  /** How many are not being read, because they took more than their share of time. */
  throttled = 0
  readonly #byUser = new Map<string, Share>()

  constructor(clock: Clock) {
    this.clock = clock
  }

  /** Counts one more connection of the user's. */
  take(user: string | null): Share {
    const share = (user !== null && this.#byUser.get(user)) || new Share(this)
    if (user !== null) this.#byUser.set(user, share)
    share.connections++
    return share
  }

  release(user: string | null, share: Share): void {
    if (--share.connections === 0 && user !== null) this.#byUser.delete(user)
  }
}
