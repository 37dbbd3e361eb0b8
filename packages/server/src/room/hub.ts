import { roomNameProblem } from '@symphony/protocol'
import type { Gate, Grant } from '../access/gate.ts'
import { Watch } from '../access/watch.ts'
import { sleep } from '../clock.ts'
import type { Context } from '../context.ts'
import { Refusal, refusalFor, roomDeleted } from '../errors.ts'
import type { Cancel, Connection, ConnectionListener } from '../ports.ts'
import { type Hold, Registry } from './registry.ts'
import type { Room } from './room.ts'
import { Session } from './session.ts'
import { startSweeping } from './sweep.ts'

/** A drain goes at this pace unless its time is too short, so the other servers are not rushed. */
const CLOSES_PER_SECOND = 200
const DRAIN_STEP_MS = 50
/** How long closed clients get to send what they had under way. */
const FAREWELL_MS = 2000

export interface Application {
  generation?: number | null
  initial?: Uint8Array | null
}

/** A client that was let in before it said who it is. */
export interface Newcomer extends ConnectionListener {
  readonly isAuthorized: boolean
}

/** A place in a loaded room, to be taken by a session or released. */
export interface Admission extends Hold {
  grant: Grant
}

/** Where transports bring clients: it admits them to rooms, and sees them out at the end. */
export class Hub {
  readonly context: Context
  readonly registry: Registry
  readonly sessions: Set<Session> = new Set()
  readonly gate: Gate
  readonly watch: Watch
  isDraining = false
  readonly #stopSweeping: Cancel
  /** Admitted or being admitted, in all and by room. */
  #places = 0
  readonly #placesByRoom = new Map<string, number>()

  constructor(context: Context, gate: Gate) {
    this.context = context
    this.gate = gate
    this.watch = new Watch(gate, context.clock)
    this.registry = new Registry(context)
    this.#stopSweeping = startSweeping(context, this.registry)
  }

  /** Checks a client's room name and token, and touches no room. @throws Refusal */
  async authorize(name: string, token: string | null): Promise<Grant> {
    const problem = roomNameProblem(name)
    if (problem) throw new Refusal('malformed', problem)
    return this.gate.authorize(token, name)
  }

  /** Loads the room for a client that was authorized. @throws Refusal */
  async admit(name: string, grant: Grant, { generation = null, initial = null }: Application = {}): Promise<Admission> {
    this.#takePlace(name)
    let hold: Hold | null = null
    let held = true
    const release = (): void => {
      if (held) this.#countPlace(name, -1)
      held = false
      hold?.release()
    }
    try {
      hold = await this.registry.hold(name)
      const { room } = hold
      // Loading takes time.
      const lapse = this.gate.lapseOf(grant, name)
      if (lapse) throw lapse
      if (generation !== null && generation < room.replica.generation) throw roomDeleted()
      if (generation !== null && generation > room.replica.generation) throw await laterGeneration(room)
      if (initial && grant.access === 'write') await room.create(initial)
      if (this.isDraining) throw restarting()
      return { room, grant, release }
    } catch (error) {
      release()
      throw refusalFor(error) ?? new Refusal('unavailable', 'the room cannot be created: try again')
    }
  }

  /** Starts a `symphony.v1` client, whose first message says who it is. */
  greet(connection: Connection, name: string): Newcomer {
    const session = new Session(this, connection, name, true)
    this.sessions.add(session)
    if (this.isDraining) session.refuse(restarting())
    else if (this.sessions.size > this.context.limits.serverConnections) session.refuse(this.#serverFull())
    else session.awaitHello()
    return session
  }

  /** Starts a stock client, which was admitted before its connection opened. */
  seat(connection: Connection, admission: Admission): ConnectionListener {
    const session = new Session(this, connection, admission.room.name, false)
    this.sessions.add(session)
    session.join(admission)
    return session
  }

  forget(session: Session): void {
    this.sessions.delete(session)
    this.watch.delete(session)
  }

  /** Closes every connection over at most `spreadMs`, then stores every room. Throws if edits could not be stored. */
  async drain(spreadMs: number): Promise<void> {
    const { clock } = this.context
    const refusal = restarting()
    this.isDraining = true
    this.#stopSweeping()
    // Room by room, so that a room's users move together and it is stored once.
    const waiting = [...this.sessions].sort((a, b) => (a.roomName < b.roomName ? -1 : Number(a.roomName > b.roomName)))
    const total = waiting.length
    const perMs = Math.max(CLOSES_PER_SECOND / 1000, total / spreadMs)
    for (const start = clock.now(); waiting.length > 0; ) {
      const due = Math.ceil(perMs * (clock.now() - start + DRAIN_STEP_MS)) - (total - waiting.length)
      for (const session of waiting.splice(0, due)) session.dismiss(refusal)
      if (waiting.length > 0) await sleep(clock, DRAIN_STEP_MS)
    }
    await this.#awaitFarewells()
    for (const session of this.sessions) session.refuse(refusal)
    await this.registry.settle()
  }

  /** Stops at once, storing nothing more. */
  stop(): void {
    this.isDraining = true
    this.#stopSweeping()
    for (const session of this.sessions) session.refuse(restarting())
    this.registry.stop()
  }

  /** Clients that do not answer the close are given up soon; those whose edits are still being read, late. */
  async #awaitFarewells(): Promise<void> {
    const { clock, timings } = this.context
    const start = clock.now()
    const patienceMs = (): number => ([...this.sessions].some((s) => s.hasInput) ? timings.settleMs : FAREWELL_MS)
    while (this.sessions.size > 0 && clock.now() - start < patienceMs()) await sleep(clock, 10)
  }

  #takePlace(name: string): void {
    const { roomConnections, serverConnections } = this.context.limits
    if (this.isDraining) throw restarting()
    if (this.#places >= serverConnections) throw this.#serverFull()
    if ((this.#placesByRoom.get(name) ?? 0) >= roomConnections) {
      throw new Refusal('unavailable', `the room is at its limit of ${roomConnections} connections`)
    }
    this.#countPlace(name, 1)
  }

  #countPlace(name: string, change: number): void {
    const places = (this.#placesByRoom.get(name) ?? 0) + change
    this.#places += change
    if (places > 0) this.#placesByRoom.set(name, places)
    else this.#placesByRoom.delete(name)
  }

  #serverFull(): Refusal {
    return new Refusal(
      'unavailable',
      `the server is at its limit of ${this.context.limits.serverConnections} connections`,
    )
  }
}

/** Either this server has missed a deletion, or the store was emptied or put back and that generation is gone for good. */
async function laterGeneration({ replica }: Room): Promise<Refusal> {
  return (await replica.compareSnapshot())
    ? new Refusal('room_deleted', 'this copy is of a later generation than the stored room')
    : new Refusal('unavailable', 'this server has an older generation of the room')
}

function restarting(): Refusal {
  return new Refusal('restarting', 'the server is restarting')
}
