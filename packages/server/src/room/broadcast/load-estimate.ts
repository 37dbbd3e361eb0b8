/** With nothing gathered, this many socket writes a second would be asked for when all waits reach their longest. */
const FULL_WRITES_PER_SECOND = 15_000
const WINDOW_MS = 200
/** Below this share of full load, waiting saves too little. */
const LOWEST_LEVEL = 0.1

/** One room alone must not make the others wait, so it counts for at most half of the lowest level. */
const MOST_WRITES_OF_A_ROOM = (FULL_WRITES_PER_SECOND * WINDOW_MS * LOWEST_LEVEL) / 2000

/** Estimates how busy a room, or a whole server, is from the socket writes that it has asked for lately. */
export class LoadEstimate {
  readonly #server: LoadEstimate | null
  #level = 0
  #writes = 0
  #windowStart = Number.NEGATIVE_INFINITY

  /** A room's writes also count towards its server's estimate. */
  constructor(server: LoadEstimate | null = null) {
    this.#server = server
  }

  /** From 0 to 1, and for a room at least its server's. It falls with time, whether or not anything is added. */
  levelAt(now: number): number {
    const elapsedMs = now - this.#windowStart
    if (elapsedMs >= WINDOW_MS) {
      const level = (this.#writes * 1000) / elapsedMs / FULL_WRITES_PER_SECOND
      this.#level = level < LOWEST_LEVEL ? 0 : Math.min(1, level)
      this.#writes = 0
      this.#windowStart = now
    }
    return Math.max(this.#level, this.#server?.levelAt(now) ?? 0)
  }

  /** Gives the level that these writes meet. */
  add(writes: number, now: number): number {
    const level = this.levelAt(now)
    this.#server?.add(Math.max(0, Math.min(writes, MOST_WRITES_OF_A_ROOM - this.#writes)), now)
    this.#writes += writes
    return level
  }
}
