import type { Context } from '../context.ts'
import { MiB } from '../limits.ts'

/** Past either, a checkpoint comes early, so that a flood leaves a short journal. */
const MAX_JOURNAL_BYTES = 16 * MiB
const MAX_JOURNAL_UPDATES = 50_000

const MIN_CHECKPOINT_GAP_MS = 500
const LAST_RETRY_MS = 4000

/** An edit or a deletion can reach the snapshot and not the journal. This is the longest that it goes unnoticed. */
const WATCH_MS = 30_000

/** When one room's periodic work is due. */
export class Schedule {
  readonly #context: Context
  #checkpointAt = Number.POSITIVE_INFINITY
  #checkpointNotBefore = 0
  /** Wide at first, so that rooms that were opened together, as after a deploy, are not checkpointed together. */
  #spread = 0.85
  #failures = 0
  #journalBytes = 0
  #journalUpdates = 0
  #checkAt: number
  #compareAt: number
  #watchUntil = 0

  constructor(context: Context) {
    const { clock, timings } = context
    this.#context = context
    this.#checkAt = clock.now() + timings.checkMs * (0.5 + clock.random() / 2)
    this.#compareAt = clock.now() + WATCH_MS - timings.checkMs
  }

  noteChange(bytes: number): void {
    this.#journalBytes += bytes
    if (this.#journalBytes > MAX_JOURNAL_BYTES || ++this.#journalUpdates > MAX_JOURNAL_UPDATES) this.hurry()
  }

  hurry(): void {
    this.#checkpointAt = 0
  }

  /** Asked only while the room is changed. The wait begins with the first asking. */
  takeCheckpoint(now: number): boolean {
    if (this.#checkpointAt === Number.POSITIVE_INFINITY) {
      this.#checkpointAt =
        now + this.#context.timings.checkpointMs * (0.98 - this.#spread * this.#context.clock.random())
      this.#spread = 0.1
    }
    if (now < this.#checkpointAt || now < this.#checkpointNotBefore) return false
    this.#checkpointAt = Number.POSITIVE_INFINITY
    this.#journalBytes = 0
    this.#journalUpdates = 0
    return true
  }

  checkpointEnded(succeeded: boolean): void {
    this.#failures = succeeded ? 0 : this.#failures + 1
    const gapMs = Math.min(LAST_RETRY_MS, MIN_CHECKPOINT_GAP_MS * 2 ** this.#failures)
    this.#checkpointNotBefore = this.#context.clock.now() + gapMs
    if (!succeeded) this.hurry()
  }

  takeCheck(now: number): boolean {
    if (now < this.#checkAt) return false
    this.#checkAt = now + this.#context.timings.checkMs
    return true
  }

  /** After trouble, or another server's joining, the snapshot is compared at every check for a while. */
  watchClosely(): void {
    this.#watchUntil = this.#context.clock.now() + WATCH_MS
  }

  /** Stays due until a comparison that began after this succeeds. */
  compareSoon(): void {
    this.#compareAt = 0
  }

  takeComparison(now: number): boolean {
    if (now < this.#compareAt && now >= this.#watchUntil) return false
    this.#compareAt = now + WATCH_MS - this.#context.timings.checkMs
    return true
  }
}
