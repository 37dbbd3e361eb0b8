import type { Registry } from '../room/registry.ts'
import type { Report } from '../storage/records.ts'

const UNKNOWN = -1

/** Tracks which rooms' connection counts have changed since this server last reported them. */
export class ConnectionCounts {
  readonly #registry: Registry
  readonly #reported = new Map<string, number>()
  /** Reported rooms that were unloaded. It is bounded, since no room is reported while a full batch of these waits. */
  readonly #released = new Set<string>()

  constructor(registry: Registry) {
    this.#registry = registry
  }

  release(room: string): void {
    if (this.#reported.delete(room)) this.#released.add(room)
  }

  /** Gives the next changes, and marks them as reported. Scanning the rooms is cheaper than an event for each join. */
  take(limit: number): Report['counts'] {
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
        if (this.#reported.delete(name)) changes.set(name, null)
        continue
      }
      if (this.#reported.get(name) === members.size) continue
      changes.set(name, members.size)
      this.#reported.set(name, members.size)
    }
    return Array.from(changes, ([room, connections]) => ({ room, connections }))
  }

  /** Queues every count again, and the unloads among `lost`, since the catalog may forget a silent server. */
  resend(lost: Report['counts']): void {
    for (const { room, connections } of lost) if (connections === null) this.#released.add(room)
    for (const room of this.#reported.keys()) this.#reported.set(room, UNKNOWN)
  }
}
