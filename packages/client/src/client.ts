import type { Json } from '@symphony/protocol'
import * as Y from 'yjs'
import { roomName, serverUrl } from './address.ts'
import { SymphonyError } from './errors.ts'
import type { JsonObject } from './json.ts'
import { checkedPresence } from './presence.ts'
import type { Room } from './room.ts'
import { Session } from './session.ts'
import { Stay } from './stay.ts'
import type { Transport } from './transport/transport.ts'
import { type WebSocketClass, webSocketTransport } from './transport/websocket.ts'

export interface ClientOptions {
  /**
   * A token, or a function that gives a fresh one for a room and is called again before that expires.
   * If it throws, it is tried again. If it gives null, the room closes.
   */
  token?: string | ((roomId: string) => string | null | Promise<string | null>)
  /** How to reach the server. Both values use a WebSocket. */
  transport?: 'auto' | 'websocket'
  /** For platforms without a global one, such as Node 20: pass the class from the `ws` package. */
  WebSocket?: WebSocketClass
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
  readonly #url: string
  readonly #options: ClientOptions
  readonly #stays = new Map<string, Stay<unknown, unknown>>()

  constructor(url: string | URL, options: ClientOptions = {}) {
    this.#url = serverUrl(url)
    this.#options = options
    if (!['undefined', 'string', 'function'].includes(typeof options.token)) {
      throw new SymphonyError('invalid_argument', 'The token must be a string or a function.')
    }
    if (![undefined, 'auto', 'websocket'].includes(options.transport)) {
      throw new SymphonyError('invalid_argument', 'The transport must be "auto" or "websocket".')
    }
  }

  /** Joins a room and returns it at once. Each `enter` needs its own `leave`. */
  enter<P extends object = JsonObject, E = Json>(roomId: string, options: EnterOptions<P> = {}): Room<P, E> {
    const name = roomName(roomId)
    const presence = checkedPresence(options.presence ?? {})
    let stay = this.#stays.get(name)
    if (!stay) {
      const { token } = this.#options
      const initial = options.initial ? initialUpdate(options.initial) : null
      const session = new Session(
        this.#transport(name),
        initial,
        typeof token === 'function' ? () => token(name) : token,
      )
      stay = new Stay(name, session, () => this.#stays.delete(name))
      this.#stays.set(name, stay)
    }
    stay.enter(presence)
    return stay.room as Room<P, E>
  }

  /** Undoes one `enter`. After the last one, unsaved edits are still sent, for up to 30 seconds. */
  leave(roomId: string): void {
    this.#stays.get(roomName(roomId))?.leave()
  }

  #transport(room: string): Transport {
    const Socket = this.#options.WebSocket ?? globalThis.WebSocket
    if (typeof Socket === 'function') return webSocketTransport(Socket, this.#url, room)
    throw new SymphonyError(
      'no_websocket',
      'This platform has no WebSocket. Install "ws" and pass it: new SymphonyClient(url, { WebSocket }).',
    )
  }
}

function initialUpdate(fill: (doc: Y.Doc) => unknown): Uint8Array | null {
  const scratch = new Y.Doc()
  if (fill(scratch) instanceof Promise) {
    throw new SymphonyError('invalid_argument', '"initial" cannot be async. Fetch its content before entering.')
  }
  return scratch.store.clients.size > 0 ? Y.encodeStateAsUpdate(scratch) : null
}
