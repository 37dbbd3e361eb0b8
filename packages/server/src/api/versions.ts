import { restoringUpdate } from '../content/restore.ts'
import { decodeSnapshot, encodeSnapshot } from '../durability/snapshot-format.ts'
import { roomDeleted } from '../errors.ts'
import type { Clock } from '../ports.ts'
import type { Life, Page, PageQuery, VersionInfo, Versions } from '../records.ts'
import type { Room } from '../room/room.ts'
import { versionNotFound } from './errors.ts'
import type { RoomKeeping } from './rooms.ts'

export const MAX_VERSION_NAME = 200

function lifeOf({ name, replica }: Room): Life {
  return { room: name, generation: replica.generation }
}

/** A room's kept states. Each is stored as a snapshot is, with its format and checksum. */
export class VersionKeeping {
  readonly #store: Versions
  readonly #rooms: RoomKeeping
  readonly #clock: Clock
  #lastStamp = 0

  constructor(store: Versions, rooms: RoomKeeping, clock: Clock) {
    this.#store = store
    this.#rooms = rooms
    this.#clock = clock
  }

  list(room: Room, query: Omit<PageQuery, 'prefix'>): Promise<Page<VersionInfo>> {
    return this.#store.list(lifeOf(room), query)
  }

  async keep(room: Room, name: string): Promise<VersionInfo> {
    const life = lifeOf(room)
    const state = room.replica.document.encode()
    const info = { id: this.#newId(), name, createdAt: this.#clock.date(), sizeBytes: state.length }
    const bytes = encodeSnapshot({ ...room.replica.facts, state, parked: [], deleted: false })
    // A version must not hold edits that the room could still lose.
    await this.#rooms.saved(room)
    await this.#store.write(life, info, bytes).finally(async () => {
      // A deletion in the meantime has erased the room's versions, perhaps before this one arrived.
      if (!(await this.#rooms.hasEnded(room))) return
      await this.#store.delete(life, info.id)
      throw roomDeleted()
    })
    return info
  }

  async read(room: Room, id: string): Promise<{ info: VersionInfo; state: Uint8Array }> {
    const found = await this.#store.read(lifeOf(room), id)
    if (!found) throw versionNotFound()
    return { info: found.info, state: decodeSnapshot(found.bytes).state }
  }

  async delete(room: Room, id: string): Promise<void> {
    if (!(await this.#store.delete(lifeOf(room), id))) throw versionNotFound()
  }

  /** Gives the version that keeps what the room held before. */
  async restore(room: Room, id: string): Promise<VersionInfo> {
    const { info, state } = await this.read(room, id)
    const name = `Before restoring ${info.name}`.slice(0, MAX_VERSION_NAME).replace(/\p{Cs}$/u, '')
    // Only what the kept version holds is undone, so an edit made while that is being stored is not lost.
    const before = room.replica.document.encode()
    const kept = await this.keep(room, name)
    await this.#rooms.edit(room, restoringUpdate(before, state))
    return kept
  }

  #newId(): string {
    this.#lastStamp = Math.max(this.#lastStamp + 1, this.#clock.date())
    const random = Math.floor(this.#clock.random() * 36 ** 7)
    return this.#lastStamp.toString(36).padStart(9, '0') + random.toString(36).padStart(7, '0')
  }
}
