import type { EnterOptions, Room, SymphonyClient } from '@symphony/client'
import type { Roots } from './snapshots.ts'
import { RoomStore } from './store.ts'

/** Leaves that wait for the end of React's commit. */
const departures = new Set<{ room: { readonly status: string }; leave(): void }>()

/** One store for each room that some provider holds, so that providers of one room share its undo history. */
export class Stores<S extends Roots, P extends object, E> {
  readonly #declare: (room: Room<P, E>) => S
  readonly #held = new Map<Room<P, E>, { store: RoomStore<S, P, E>; holders: number }>()

  constructor(declare: (room: Room<P, E>) => S) {
    this.#declare = declare
  }

  hold(client: SymphonyClient, id: string, options: EnterOptions<P>): { store: RoomStore<S, P, E>; release(): void } {
    // A provider that replaces another must not inherit a closed room: remounting is how an app tries again.
    for (const { room, leave } of departures) if (room.status === 'closed') leave()

    const room = client.enter<P, E>(id, options)
    let entry = this.#held.get(room)
    try {
      entry ??= { store: new RoomStore(room, this.#declare(room)), holders: 0 }
    } catch (error) {
      client.leave(id)
      throw error
    }
    const held = entry
    held.holders++
    this.#held.set(room, held)

    const departure = {
      room,
      leave: () => {
        if (!departures.delete(departure)) return
        client.leave(id, room)
        if (--held.holders > 0) return
        this.#held.delete(room)
        held.store.destroy()
      },
    }
    return {
      store: held.store,
      // StrictMode and hot reload enter again within the same commit, and so keep the connection. The children's
      // clean-ups, which run after the provider's, can still write.
      release() {
        departures.add(departure)
        queueMicrotask(departure.leave)
      },
    }
  }
}
