import { catchAndLog } from '@symphony/protocol'

export type Listener<Value> = (value: Value) => void

/** Makes a `Y.Doc` or an `Awareness` log a listener's error and go on to the next listener. */
export function isolateListeners(observable: {
  _observers: Map<string, Set<(...values: unknown[]) => void>>
  emit(name: never, values: never): void
}): void {
  observable.emit = (name: string, values: unknown[]) => {
    for (const listener of [...(observable._observers.get(name) ?? [])]) catchAndLog(() => listener(...values))
  }
}

/** Sends values to listeners. One that throws does not stop the others. */
export class Emitter<Value> {
  readonly #listeners = new Set<Listener<Value>>()

  on(listener: Listener<Value>): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  emit(value: Value): void {
    for (const listener of [...this.#listeners]) {
      if (this.#listeners.has(listener)) catchAndLog(() => listener(value))
    }
  }
}

/** An observable value. Its listeners are called only when it changes. */
export class Signal<Value> {
  readonly #changes = new Emitter<Value>()
  #value: Value

  constructor(value: Value) {
    this.#value = value
  }

  get value(): Value {
    return this.#value
  }

  set(value: Value): void {
    if (value === this.#value) return
    this.#value = value
    this.#changes.emit(value)
  }

  on(listener: Listener<Value>): () => void {
    // An earlier listener may have set a newer value, and the older one must not arrive after it.
    return this.#changes.on((value) => value === this.#value && listener(value))
  }
}
