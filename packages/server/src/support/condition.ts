import type { Clock } from './clock.ts'

/** Lets code wait until something is true. Whoever may have made it so calls `notify`. */
export class Condition {
  readonly #clock: Clock
  readonly #checks = new Set<() => void>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  notify(): void {
    for (const check of this.#checks) check()
  }

  /** Gives false if it is not true in time. */
  until(isTrue: () => boolean, timeoutMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (result: boolean): void => {
        this.#checks.delete(check)
        cancel()
        resolve(result)
      }
      const check = (): void => {
        if (isTrue()) finish(true)
      }
      const cancel = this.#clock.after(timeoutMs, () => finish(isTrue()))
      this.#checks.add(check)
      check()
    })
  }
}
