import type { Report } from '../records.ts'
import type { Registry } from '../room/registry.ts'

const UNSURE = -1

/** Finds where this server's rooms and connections differ from what the catalog was told. */
export class Holds {
  readonly #registry: Registry
  readonly #told = new Map<string, number>()
  /** Only rooms that were told of come here, and none is told of while a full batch waits, which bounds it. */
  readonly #released = new Set<string>()

  constructor(registry: Registry) {
    this.#registry = registry
  }

  release(room: string): void {
    if (this.#told.delete(room)) this.#released.add(room)
  }

  /** The next changes, which from now on count as told. Looking at each room costs less than an event for each join. */
  take(limit: number): Report['holds'] {
    const changes = new Map<string, number | null>()
    for (const room of this.#released) {
      if (changes.size === limit) break
      changes.set(room, null)
      this.#released.delete(room)
    }
    for (const { name, members, replica } of this.#registry.loaded()) {
      if (changes.size === limit) break
      if (members.size === 0 && !replica.exists) {
        // Asking about a room that does not exist loads it too, which must not make it show.
        if (this.#told.delete(name)) changes.set(name, null)
        continue
      }
      if (this.#told.get(name) === members.size) continue
      changes.set(name, members.size)
      this.#told.set(name, members.size)
    }
    return Array.from(changes, ([room, connections]) => ({ room, connections }))
  }

  /** Has every hold told again, with the releases among `lost`. The catalog may forget a server that was silent. */
  retell(lost: Report['holds']): void {
    for (const { room, connections } of lost) if (connections === null) this.#released.add(room)
    for (const room of this.#told.keys()) this.#told.set(room, UNSURE)
  }
}
