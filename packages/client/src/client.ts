import type { Json } from '@symphony/protocol'
import * as Y from 'yjs'
import { roomName, serverUrl } from './address.ts'
import { SymphonyError } from './errors.ts'
import type { JsonObject } from './json.ts'
import { OfflineCopy } from './offline/copy.ts'
import { Database } from './offline/database.ts'
import { type SetAsideCopy, setAsideCopies } from './offline/set-aside.ts'
import { checkedPresence } from './presence.ts'
import { Room } from './room.ts'
import { RoomRefCount } from './room-refcount.ts'
import { RoomSync } from './room-sync.ts'
import { chooseTransport, type TransportOptions } from './transport/choose.ts'
import type { Transport } from './transport/transport.ts'

export interface ClientOptions extends TransportOptions {
  /**
   * A token, or a function that gives a fresh one for a room and is called again before that expires.
   * If it throws, it is tried again. If it gives null, the room closes.
   */
  token?: string | ((roomId: string) => string | null | Promise<string | null>)
  /** Keeps a copy of each room in IndexedDB, for this server and user alone. Off by default. */
  offline?: { user: string } | false
}

/** Only the first `enter` of a room applies these; later ones share its room. */
export interface EnterOptions<P = JsonObject> {
  /** This user's presence to begin with. */
  presence?: P
  /** Fills a scratch document, which the server takes only if the room never existed. It shows with the first sync. */
  initial?: (doc: Y.Doc) => void
}

/** A client for one server's rooms. It opens no connection until a room is entered. */
export class SymphonyClient {
  readonly #transport: (room: string) => Transport
  readonly #options: ClientOptions
  readonly #database: Database | undefined
  readonly #rooms = new Map<string, RoomRefCount<unknown, unknown>>()

  constructor(url: string | URL, options: ClientOptions = {}) {
    const server = serverUrl(url)
    this.#transport = chooseTransport(options, server)
    this.#options = options
    if (!['undefined', 'string', 'function'].includes(typeof options.token)) {
      throw new SymphonyError('invalid_argument', 'The token must be a string or a function.')
    }
    if (options.offline) {
      const { user } = options.offline
      if (!user || typeof user !== 'string') {
        throw new SymphonyError('invalid_argument', 'Say whose copies to keep: offline: { user: "their id" }.')
      }
      this.#database = new Database(server, user, () => this.#closeRooms())
    }
  }

  /** Joins a room and returns it at once. Each `enter` needs its own `leave`. */
  enter<P extends object = JsonObject, E = Json>(roomId: string, options: EnterOptions<P> = {}): Room<P, E> {
    const name = roomName(roomId)
    const presence = checkedPresence(options.presence ?? {})
    let refCount = this.#rooms.get(name)
    if (!refCount) {
      const { token } = this.#options
      const database = this.#database
      const initial = options.initial ? initialUpdate(options.initial) : null
      const sync = new RoomSync(
        this.#transport(name),
        initial,
        typeof token === 'function' ? () => token(name) : token,
        database && ((doc, report) => new OfflineCopy(database, name, doc, report)),
      )
      refCount = new RoomRefCount(name, sync, () => this.#rooms.delete(name))
      this.#rooms.set(name, refCount)
    }
    refCount.enter(presence)
    return refCount.room as Room<P, E>
  }

  /**
   * Undoes one `enter`. After the last one, unsaved edits are still sent, for up to 30 seconds. If you pass the `room`
   * that `enter` returned, the call has no effect on a room that was entered again after a logout.
   */
  leave<P, E>(roomId: string, room?: Room<P, E>): void {
    const refCount = this.#rooms.get(roomName(roomId))
    if (!(room instanceof Room) || room === refCount?.room) refCount?.leave()
  }

  /** Closes every room at once, also in this user's other tabs, and erases their offline copies with all unsaved edits. */
  async logout(): Promise<void> {
    this.#closeRooms()
    await this.#database?.erase()
  }

  /** The room's offline copies that the server would not take, oldest first. */
  async getSetAsideCopies(roomId: string): Promise<SetAsideCopy[]> {
    const name = roomName(roomId)
    return this.#database ? setAsideCopies(this.#database, name) : []
  }

  #closeRooms(): void {
    for (const refCount of [...this.#rooms.values()]) refCount.logout()
  }
}

function initialUpdate(fill: (doc: Y.Doc) => unknown): Uint8Array | null {
  const scratch = new Y.Doc()
  if (fill(scratch) instanceof Promise) {
    throw new SymphonyError('invalid_argument', '"initial" cannot be async. Fetch its content before entering.')
  }
  return scratch.store.clients.size > 0 ? Y.encodeStateAsUpdate(scratch) : null
}
