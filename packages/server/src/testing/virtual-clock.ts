/** Mulberry32: a small seeded generator. */
export function seededRandom(seed) {
  let state = seed >>> 0
  return () => {
    state = (state + 0x6d2b79f5) >>> 0
    let mixed = Math.imul(state ^ (state >>> 15), state | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
}

/** Resolves once every promise that can settle has. */
const idle = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)))

/** A Clock whose time passes only in `advance`. Timers due at one moment run in the order that they were set. */
export class VirtualClock {
  #now = 0
  /** Latest first. */
  #timers = []

  constructor(seed = 1) {
    this.random = seededRandom(seed)
  }

  get pending() {
    return this.#timers.filter((timer) => timer.action).length
  }

  now() {
    return this.#now
  }

  date() {
    return 1_800_000_000_000 + Math.floor(this.#now)
  }

  after(delayMs, action) {
    const timer = { at: this.#now + Math.max(0, delayMs), action }
    let index = this.#timers.length
    while (index > 0 && this.#timers[index - 1].at <= timer.at) index--
    this.#timers.splice(index, 0, timer)
    return () => {
      timer.action = null
    }
  }

  async advance(ms) {
    const end = this.#now + ms
    await idle()
    while (this.#timers.length > 0 && this.#timers.at(-1).at <= end) {
      const { at, action } = this.#timers.pop()
      if (!action) continue
      this.#now = at
      action()
      await idle()
    }
    this.#now = end
  }
}
