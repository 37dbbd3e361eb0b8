import { every, sleep } from '../clock.ts'
import type { Context } from '../context.ts'
import { Refusal, ServiceError, UnreadableError } from '../errors.ts'
import type { LoadSource } from '../events.ts'
import type { Cancel } from '../ports.ts'
import { Room } from './room.ts'

const UPKEEP_MS = 200
const SETTLE_POLL_MS = 10
/** Past this many empty rooms, they no longer linger. */
const MAX_LINGERING = 10_000

interface Slot {
  room: Room
  loading: Promise<LoadSource> | null
  holds: number
  lingersUntil: number
}

/** Keeps a room in memory until released. */
export interface Hold {
  room: Room
  release(): void
}

export interface HoldOptions {
  /** Also read the journal to its end, so that a write answered by another server is seen. Refused if no store answers. */
  current?: boolean
  /** How long the room then stays in memory, if not as long as after a user, whose leaving also calls for a checkpoint. */
  lingerMs?: number
}

/** The rooms in this server's memory: at most one for each name. */
export class Registry {
  readonly #context: Context
  readonly #slots = new Map<string, Slot>()
  readonly #stopUpkeep: Cancel
  #isSettling = false

  constructor(context: Context) {
    this.#context = context
    this.#stopUpkeep = every(context.clock, UPKEEP_MS, () => this.#upkeep())
  }

  get size(): number {
    return this.#slots.size
  }

  *loaded(): Generator<Room> {
    for (const { room, loading } of this.#slots.values()) if (!loading && !room.closedBy) yield room
  }

  /** The room, if it is in memory and whole. */
  peek(name: string): Room | null {
    const slot = this.#slots.get(name)
    return slot && !slot.loading && !slot.room.closedBy ? slot.room : null
  }

  /** Gives the room once it is whole. @throws Refusal */
  async hold(name: string, options: HoldOptions = {}): Promise<Hold> {
    try {
      // A copy in memory, here or on a peer, may be of a room that has since been deleted and created again.
      return (await this.#tryHold(name, true, options)) ?? (await this.#tryHold(name, false, options)) ?? this.#gone()
    } catch (error) {
      if (error instanceof Refusal) throw error
      if (!(error instanceof ServiceError)) this.#context.events.emit('failed', name, error)
      const detail = error instanceof UnreadableError ? error.message : 'try again'
      throw new Refusal('unavailable', `the room cannot be loaded: ${detail}`)
    }
  }

  /** Stores and unloads every room. Throws if edits are left that no store has. */
  async settle(): Promise<void> {
    const { clock, timings } = this.#context
    const deadline = clock.now() + timings.settleMs
    this.#isSettling = true
    for (this.#upkeep(); this.#slots.size > 0 && clock.now() < deadline; this.#upkeep())
      await sleep(clock, SETTLE_POLL_MS)
    const unsaved = [...this.loaded()].filter(({ replica }) => replica.backlog.hasUnsaved)
    this.stop()
    if (unsaved.length > 0) throw new Error(`edits to ${unsaved.length} rooms could not be stored`)
  }

  stop(): void {
    this.#context.isStopped = true
    this.#stopUpkeep()
    for (const slot of this.#slots.values()) this.#unload(slot)
    this.#context.ticker.stop()
  }

  #gone(): never {
    throw new Refusal('unavailable', 'the room changed while it loaded: try again')
  }

  async #tryHold(name: string, fromPeers: boolean, { current = false, lingerMs }: HoldOptions): Promise<Hold | null> {
    const found = this.#slots.get(name)
    if (found?.room.closedBy) this.#unload(found)
    const isFirst = !this.#slots.has(name)
    const slot = this.#slots.get(name) ?? this.#open(name, fromPeers)
    const hold = this.#holdOn(slot, lingerMs)
    try {
      const source = await slot.loading
      // A load that began after the caller came has just read both stores.
      const { replica } = slot.room
      // A peer may be behind the journal, and a room that looks new must not be served blank or created twice.
      const isFresh =
        (isFirst && source === 'store') || (await replica.refresh(current || source === 'peer' || !replica.exists))
      if (current && !isFresh && !slot.room.closedBy) throw new ServiceError('no store answers')
    } catch (error) {
      hold.release()
      throw error
    }
    if (!slot.room.closedBy) return hold
    hold.release()
    return null
  }

  #open(name: string, fromPeers: boolean): Slot {
    const { clock, events } = this.#context
    const start = clock.now()
    const slot: Slot = { room: new Room(this.#context, name), loading: null, holds: 0, lingersUntil: -Infinity }
    this.#slots.set(name, slot)
    slot.loading = slot.room.replica.open(fromPeers).then(
      (source) => {
        slot.loading = null
        events.emit('loaded', name, source, clock.now() - start)
        return source
      },
      (error: unknown) => {
        this.#unload(slot)
        throw error
      },
    )
    return slot
  }

  #holdOn(slot: Slot, lingerMs: number | undefined): Hold {
    let held = true
    slot.holds++
    const release = (): void => {
      if (!held) return
      held = false
      const { clock, timings } = this.#context
      slot.lingersUntil = Math.max(slot.lingersUntil, clock.now() + (lingerMs ?? timings.lingerMs))
      if (--slot.holds === 0 && lingerMs === undefined) slot.room.replica.checkpointSoon()
    }
    return { room: slot.room, release }
  }

  #upkeep(): void {
    const now = this.#context.clock.now()
    let lingering = 0
    for (const slot of this.#slots.values()) {
      const { room, loading, holds, lingersUntil } = slot
      if (loading) continue
      const unwanted = holds === 0 && (now >= lingersUntil || this.#isSettling || ++lingering > MAX_LINGERING)
      if (unwanted) room.replica.checkpointSoon()
      // Deciding and leaving are one step, so someone who joins meets either this room or a fresh load of all of it.
      if (room.closedBy || (unwanted && room.replica.isSettled)) this.#unload(slot)
      else room.maintain(now)
    }
  }

  #unload(slot: Slot): void {
    const { room } = slot
    room.close(UNLOADED)
    if (this.#slots.get(room.name) !== slot) return
    this.#slots.delete(room.name)
    if (!slot.loading) this.#context.events.emit('unloaded', room.name)
  }
}

const UNLOADED = new Refusal('restarting', 'the room was closed')
