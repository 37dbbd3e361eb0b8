export type Listener<Value> = (value: Value) => void

/** Runs an app's code from inside ours. A throw would otherwise abort a Yjs transaction and silence the document. */
export function guarded(callback: () => void): void {
  try {
    callback()
  } catch (error) {
    console.error('[symphony] A listener threw:', error)
  }
}

/** Guards the listeners that apps and editor bindings put straight on a `Y.Doc` or an `Awareness`. */
export function guardListeners(observable: {
  _observers: Map<string, Set<(...values: unknown[]) => void>>
  emit(name: never, values: never): void
}): void {
  observable.emit = (name: string, values: unknown[]) => {
    for (const listener of [...(observable._observers.get(name) ?? [])]) guarded(() => listener(...values))
  }
}

export class Emitter<Value> {
  readonly #listeners = new Set<Listener<Value>>()

  on(listener: Listener<Value>): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  emit(value: Value): void {
    for (const listener of [...this.#listeners]) {
      if (this.#listeners.has(listener)) guarded(() => listener(value))
    }
  }
}

/** A value whose listeners hear only of real changes. */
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
