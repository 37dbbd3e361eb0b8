/** Without ticks, this many socket writes a second would be asked for when all waits reach their longest. */
const FULL_WRITES_PER_SECOND = 15_000
const WINDOW_MS = 200
/** Below this share of full load, waiting saves too little. */
const LOWEST_LEVEL = 0.1

/** One room alone must not make the others wait, so it counts for at most half of the lowest level. */
const MOST_WRITES_OF_A_PART = (FULL_WRITES_PER_SECOND * WINDOW_MS * LOWEST_LEVEL) / 2000

/** How much output a room, or a whole server, has asked for lately. */
export class Load {
  /** From 0 to 1. */
  level = 0
  readonly #whole: Load | null
  #writes = 0
  #windowStart = Number.NEGATIVE_INFINITY

  /** `whole` is the server's load, to which a room's adds. */
  constructor(whole: Load | null = null) {
    this.#whole = whole
  }

  /** Gives the level that the output meets: this one or the whole's, whichever is higher. */
  add(writes: number, now: number): number {
    const elapsedMs = now - this.#windowStart
    if (elapsedMs >= WINDOW_MS) {
      const level = (this.#writes * 1000) / elapsedMs / FULL_WRITES_PER_SECOND
      this.level = level < LOWEST_LEVEL ? 0 : Math.min(1, level)
      this.#writes = 0
      this.#windowStart = now
    }
    const share = Math.max(0, Math.min(writes, MOST_WRITES_OF_A_PART - this.#writes))
    this.#writes += writes
    return Math.max(this.level, this.#whole?.add(share, now) ?? 0)
  }
}
