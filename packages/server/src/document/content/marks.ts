import { MiB } from '../../limits.ts'
import { Refusal } from '../../support/errors.ts'
import { type JsonObject, plainJson, put } from './plain-json.ts'

/** A mark is stored once and shown on every run under it, so a small document could ask for gigabytes of JSON. */
const MAX_SHOWN_BYTES = 64 * MiB
const BYTES_PER_MARK = 32

/** What the marks of one document have taken so far. */
export interface MarkCost {
  bytes: number
}

interface Mark {
  value: unknown
  json: string
}

/** The formats in force while a text is read from left to right. */
export class Marks {
  readonly #cost: MarkCost
  readonly #active = new Map<string, Mark>()
  readonly #pending = new Map<string, unknown>()

  constructor(cost: MarkCost) {
    this.#cost = cost
  }

  get isEmpty(): boolean {
    return this.#active.size === 0
  }

  /** Notes a format item. Null ends a mark. */
  note(key: string, value: unknown): void {
    this.#pending.set(key, value)
  }

  /** Puts what was noted in force, and tells whether that changed anything. Concurrent edits leave formats that do not. */
  settle(): boolean {
    if (this.#pending.size === 0) return false
    let changed = false
    for (const [key, given] of this.#pending) {
      const value = plainJson(given)
      const json = JSON.stringify(value)
      if (json === (this.#active.get(key)?.json ?? 'null')) continue
      changed = true
      if (value === null) this.#active.delete(key)
      else this.#active.set(key, { value, json })
    }
    this.#pending.clear()
    return changed
  }

  attrs(): JsonObject {
    const attrs: JsonObject = {}
    for (const [key, { value, json }] of this.#active) {
      put(attrs, key, value)
      this.#cost.bytes += BYTES_PER_MARK + key.length + json.length
    }
    if (this.#cost.bytes > MAX_SHOWN_BYTES) {
      throw new Refusal('over_limit', `as JSON, the document's marks are past the limit of ${MAX_SHOWN_BYTES} bytes`)
    }
    return attrs
  }
}
