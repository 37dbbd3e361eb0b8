import { OPEN_GRANT } from '../access/gate.ts'
import { sleep } from '../clock.ts'
import type { Context } from '../context.ts'
import { EMPTY_UPDATE } from '../document/document.ts'
import { checkInitialContent } from '../document/initial.ts'
import { announce, bury, revive, storedGeneration } from '../durability/generations.ts'
import { Refusal, roomDeleted } from '../errors.ts'
import type { Versions } from '../records.ts'
import type { Member } from '../room/member.ts'
import type { Registry } from '../room/registry.ts'
import type { Room } from '../room/room.ts'
import { roomExists, roomNotFound } from './errors.ts'

/** Long enough for a backend's next call or a dashboard's next poll, and short enough that an export fills no memory. */
const LINGER_MS = 3000
const SAVE_MS = 10_000
const COMPANY_MS = 1000
const LONGEST_POLL_MS = 20

/** The sender of a backend's edits. It is in no room, so everyone gets them. */
const BACKEND: Member = { isNative: false, grant: OPEN_GRANT, clientId: null, send(): void {}, refuse(): void {} }

function isDeleted(error: unknown): boolean {
  return error instanceof Refusal && error.code === 'room_deleted'
}

/** What a backend does to rooms. Each call sees all that was saved before it, through whichever server. */
export class RoomKeeping {
  readonly #context: Context
  readonly #registry: Registry
  readonly #versions: Pick<Versions, 'eraseBefore'>

  constructor(context: Context, registry: Registry, versions: Pick<Versions, 'eraseBefore'>) {
    this.#context = context
    this.#registry = registry
    this.#versions = versions
  }

  /** Works on a room, whether or not it exists yet. */
  async visit<Result>(name: string, work: (room: Room) => Result | Promise<Result>): Promise<Result> {
    const { room, release } = await this.#registry.hold(name, { current: true, lingerMs: LINGER_MS })
    try {
      return await work(room)
    } finally {
      release()
    }
  }

  visitExisting<Result>(name: string, work: (room: Room) => Result | Promise<Result>): Promise<Result> {
    return this.visit(name, (room) => {
      if (!room.replica.exists) throw roomNotFound()
      return work(room)
    })
  }

  /** Waits, for a moment at most, until the room knows who is on the other servers. */
  async meet(room: Room): Promise<void> {
    await this.#until(room, () => room.knowsEveryone, COMPANY_MS)
  }

  /** Asks the store whether this life of the room is over. */
  async hasEnded({ name, replica }: Room): Promise<boolean> {
    return (await storedGeneration(this.#context, name)) > replica.generation
  }

  /** Resolves once all that the room holds now is stored. */
  async saved(room: Room): Promise<void> {
    const { backlog } = room.replica
    const { mark } = backlog
    if (await this.#until(room, () => backlog.stored >= mark, SAVE_MS)) return
    throw new Refusal('unavailable', 'the edit is not saved yet, though it may be later: send it again')
  }

  /** Resolves once it is saved. */
  async edit(room: Room, update: Uint8Array): Promise<void> {
    if (!(await this.#until(room, () => !room.isBusy, SAVE_MS))) throw new Refusal('unavailable', 'the room is busy')
    room.replica.accept(update, BACKEND)
    if (!room.replica.exists) await room.create(EMPTY_UPDATE)
    await this.saved(room)
  }

  async create(name: string, initial: Uint8Array): Promise<void> {
    const context = this.#context
    const contents = checkInitialContent(initial, context.limits, context.clock)
    try {
      if (!(await this.visit(name, (room) => room.replica.create(contents)))) throw roomExists()
    } catch (error) {
      if (!isDeleted(error)) throw error
      // In case the deletion was cut short.
      await this.#erase(name, await storedGeneration(context, name))
      if ((await revive(context, name, contents)) === null) throw roomExists()
    }
  }

  async delete(name: string): Promise<void> {
    try {
      await this.visitExisting(name, (room) => this.#end(room))
    } catch (error) {
      // Deleting again finishes a deletion that was cut short.
      if (!isDeleted(error)) throw error
      const generation = await storedGeneration(this.#context, name)
      this.#context.events.emit('foundDeleted', name, generation)
      await this.#erase(name, generation)
      throw error
    }
  }

  async #end(room: Room): Promise<void> {
    const { name, replica } = room
    const { generation } = replica
    const buried = await bury(this.#context, name, generation).catch(async (error: unknown) => {
      // The write may have been applied.
      if (await this.hasEnded(room)) return true
      throw error
    })
    room.close(roomDeleted())
    if (!buried) throw roomDeleted()
    this.#context.events.emit('deleted', name, generation + 1)
    await this.#erase(name, generation + 1)
  }

  async #erase(room: string, generation: number): Promise<void> {
    await Promise.all([announce(this.#context, room, generation), this.#versions.eraseBefore({ room, generation })])
  }

  /** False if it does not hold in time. Throws why the room was closed, if it is. */
  async #until(room: Room, holds: () => boolean, patienceMs: number): Promise<boolean> {
    const { clock } = this.#context
    const start = clock.now()
    for (let polls = 1; ; polls++) {
      if (room.closedBy) throw room.closedBy
      if (holds()) return true
      if (clock.now() - start >= patienceMs) return false
      await sleep(clock, Math.min(polls, LONGEST_POLL_MS))
    }
  }
}
