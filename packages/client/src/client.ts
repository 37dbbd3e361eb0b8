import type { Json } from '@symphony/protocol'
import * as Y from 'yjs'
import { roomName, serverUrl } from './address.ts'
import { SymphonyError } from './errors.ts'
import type { JsonObject } from './json.ts'
import { Copy } from './offline/copy.ts'
import { Database } from './offline/database.ts'
import { type SetAsideCopy, setAsideCopies } from './offline/set-aside.ts'
import { checkedPresence } from './presence.ts'
import { Room } from './room.ts'
import { Session } from './session.ts'
import { Stay } from './stay.ts'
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

/** The way to one server's rooms. It opens nothing until a room is entered. */
export class SymphonyClient {
  readonly #transport: (room: string) => Transport
  readonly #options: ClientOptions
  readonly #database: Database | undefined
  readonly #stays = new Map<string, Stay<unknown, unknown>>()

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
    let stay = this.#stays.get(name)
    if (!stay) {
      const { token } = this.#options
      const database = this.#database
      const initial = options.initial ? initialUpdate(options.initial) : null
      const session = new Session(
        this.#transport(name),
        initial,
        typeof token === 'function' ? () => token(name) : token,
        database && ((doc, report) => new Copy(database, name, doc, report)),
      )
      stay = new Stay(name, session, () => this.#stays.delete(name))
      this.#stays.set(name, stay)
    }
    stay.enter(presence)
    return stay.room as Room<P, E>
  }

  /**
   * Undoes one `enter`. After the last one, unsaved edits are still sent, for up to 30 seconds.
   * Given the `room` that `enter` returned, it spares one that was entered anew after a logout.
   */
  leave<P, E>(roomId: string, room?: Room<P, E>): void {
    const stay = this.#stays.get(roomName(roomId))
    if (!(room instanceof Room) || room === stay?.room) stay?.leave()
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
    for (const stay of [...this.#stays.values()]) stay.logout()
  }
}

function initialUpdate(fill: (doc: Y.Doc) => unknown): Uint8Array | null {
  const scratch = new Y.Doc()
  if (fill(scratch) instanceof Promise) {
    throw new SymphonyError('invalid_argument', '"initial" cannot be async. Fetch its content before entering.')
  }
  return scratch.store.clients.size > 0 ? Y.encodeStateAsUpdate(scratch) : null
}
