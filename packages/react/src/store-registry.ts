import type { EnterOptions, Room, SymphonyClient } from '@symphony/client'
import type { Roots } from './snapshots.ts'
import { RoomStore } from './store.ts'

/** Leaves that wait for the end of React's commit. */
const deferredLeaves = new Set<{ room: { readonly status: string }; leave(): void }>()

/** Keeps one reference-counted store for each room, so that providers of the same room share its undo history. */
export class StoreRegistry<S extends Roots, P extends object, E> {
  readonly #declare: (room: Room<P, E>) => S
  readonly #entries = new Map<Room<P, E>, { store: RoomStore<S, P, E>; refCount: number }>()

  constructor(declare: (room: Room<P, E>) => S) {
    this.#declare = declare
  }

  acquire(
    client: SymphonyClient,
    id: string,
    options: EnterOptions<P>,
  ): { store: RoomStore<S, P, E>; release(): void } {
    // A provider that replaces another must not inherit a closed room: remounting is how an app tries again.
    for (const { room, leave } of deferredLeaves) if (room.status === 'closed') leave()

    const room = client.enter<P, E>(id, options)
    let entry = this.#entries.get(room)
    try {
      entry ??= { store: new RoomStore(room, this.#declare(room)), refCount: 0 }
    } catch (error) {
      client.leave(id)
      throw error
    }
    const acquired = entry
    acquired.refCount++
    this.#entries.set(room, acquired)

    const deferred = {
      room,
      leave: () => {
        if (!deferredLeaves.delete(deferred)) return
        client.leave(id, room)
        if (--acquired.refCount > 0) return
        this.#entries.delete(room)
        acquired.store.destroy()
      },
    }
    return {
      store: acquired.store,
      // Leaving is deferred, so that StrictMode and hot reload, which enter again in the same commit, keep the
      // connection. The children's clean-ups, which run after the provider's, can also still write.
      release() {
        deferredLeaves.add(deferred)
        queueMicrotask(deferred.leave)
      },
    }
  }
}
