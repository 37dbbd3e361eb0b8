/** Counts within a second that starts with the first count. */
export class Tally {
  #since = Number.NEGATIVE_INFINITY
  #count = 0

  /** Gives the count with this one. */
  add(now: number): number {
    if (now - this.#since >= 1000) {
      this.#since = now
      this.#count = 0
    }
    return ++this.#count
  }
}
