import type { EnterOptions, Room, SymphonyClient } from '@symphony/client'
import type { Roots } from './snapshots.ts'
import { RoomStore } from './store.ts'

/** Keeps one reference-counted store for each room, so that providers of the same room share its undo history. */
export class StoreRegistry<S extends Roots, P extends object, E> {
  readonly #declare: (room: Room<P, E>) => S
  readonly #entries = new Map<Room<P, E>, { store: RoomStore<S, P, E>; refCount: number }>()

  constructor(declare: (room: Room<P, E>) => S) {
    this.#declare = declare
  }

  /** `previous` is the store of a room that is starting afresh. */
  acquire(
    client: SymphonyClient,
    id: string,
    options: EnterOptions<P>,
    previous?: RoomStore<S, P, E>,
  ): { store: RoomStore<S, P, E>; release(): void } {
    const room = client.enter<P, E>(id, options)
    let entry = this.#entries.get(room)
    try {
      entry ??= { store: new RoomStore(client, room, this.#declare(room), previous), refCount: 0 }
    } catch (error) {
      client.leave(id, room)
      throw error
    }
    const acquired = entry
    acquired.refCount++
    this.#entries.set(room, acquired)

    const leave = () => {
      client.leave(id, room)
      if (--acquired.refCount > 0) return
      this.#entries.delete(room)
      acquired.store.destroy()
    }
    // Leaving is deferred, so that StrictMode and hot reload, which enter again in the same commit, keep the
    // connection. The children's clean-ups, which run after the provider's, can also still write.
    return { store: acquired.store, release: () => queueMicrotask(leave) }
  }
}
