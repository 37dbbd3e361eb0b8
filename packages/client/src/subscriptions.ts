type Stop = () => void

/** Indexes an app's subscriptions by target and listener, so that one can be removed, or all of them. */
export class Subscriptions {
  readonly #byTarget = new Map<unknown, Map<unknown, Set<Stop>>>()

  /** Records a subscription and returns its stop function. Adding one listener twice makes two subscriptions. */
  add(target: unknown, listener: unknown, stopSource: Stop): Stop {
    const byListener = this.#byTarget.get(target) ?? new Map<unknown, Set<Stop>>()
    const stops = byListener.get(listener) ?? new Set()
    const stop = () => {
      if (!stops.delete(stop)) return
      stopSource()
      if (stops.size === 0) byListener.delete(listener)
      if (byListener.size === 0) this.#byTarget.delete(target)
    }
    this.#byTarget.set(target, byListener.set(listener, stops.add(stop)))
    return stop
  }

  remove(target: unknown, listener: unknown): void {
    for (const stop of this.#byTarget.get(target)?.get(listener) ?? []) stop()
  }

  clear(): void {
    for (const [target, byListener] of this.#byTarget) {
      for (const listener of byListener.keys()) this.remove(target, listener)
    }
  }
}
