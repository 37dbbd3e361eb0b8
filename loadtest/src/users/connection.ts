import {
  AWARENESS,
  affinityKey,
  CloseCode,
  decodeServerMessage,
  LARGEST_MESSAGE_BYTES,
  MalformedError,
  type ServerMessage,
  SUBPROTOCOL,
} from '@symphony/protocol'
import { WebSocket } from 'ws'

const CLOSE_TIMEOUT_MS = 2000

/** Why a connection ended. */
export interface Loss {
  /** Such as `ECONNRESET`, `http_503` or `close_1013`. */
  kind: string
  code?: number
  reason?: string
}

export interface ConnectionListener {
  /** If not, presence is passed over unread. */
  readonly readsPresence: boolean
  opened(): void
  /** Any message came, or a part of one. */
  heard(): void
  received(message: ServerMessage): void
  lost(loss: Loss): void
}

export function roomUrl(server: string, room: string, affinity: boolean): string {
  return `${server}/rooms/${encodeURIComponent(room)}${affinity ? `?shard=${affinityKey(room)}` : ''}`
}

function lossOf({ code, message }: NodeJS.ErrnoException): Loss {
  const status = /^Unexpected server response: (\d+)/.exec(message)?.[1]
  return { kind: status ? `http_${status}` : (code ?? 'bad_handshake'), reason: message }
}

/** One `symphony.v1` connection. Once it is lost, cut or closed, its listener hears no more. */
export class Connection {
  readonly #socket: WebSocket
  #listener: ConnectionListener | null
  #parts: Uint8Array[] = []
  #partBytes = 0

  constructor(url: string, listener: ConnectionListener) {
    this.#listener = listener
    this.#socket = new WebSocket(url, SUBPROTOCOL, { perMessageDeflate: false, maxPayload: LARGEST_MESSAGE_BYTES })
      .on('open', () => this.#listener?.opened())
      .on('message', (bytes: Buffer) => this.#receive(bytes))
      .on('error', (error) => this.#lose(lossOf(error)))
      .on('close', (code, reason) => this.#lose({ kind: `close_${code}`, code, reason: reason.toString() }))
  }

  send(message: Uint8Array): void {
    this.#socket.send(message)
  }

  /** Ends it without a word, as a failing network does. */
  cut(): void {
    this.#listener = null
    this.#socket.terminate()
  }

  /** Resolves once the server has read all that was sent, or has had its time to. */
  close(): Promise<void> {
    this.#listener = null
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#socket.terminate(), CLOSE_TIMEOUT_MS)
      this.#socket.once('close', () => {
        clearTimeout(timer)
        resolve()
      })
      this.#socket.close(CloseCode.normal)
    })
  }

  #receive(bytes: Uint8Array): void {
    const listener = this.#listener
    if (!listener) return
    listener.heard()
    if (bytes[0] === AWARENESS && !listener.readsPresence) return
    try {
      const message = decodeServerMessage(bytes)
      if (message.type === 'part') this.#addPart(message)
      else listener.received(message)
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error
      this.#lose({ kind: 'bad_message', code: CloseCode.malformed, reason: error.message })
    }
  }

  #addPart({ bytes, last }: { bytes: Uint8Array; last: boolean }): void {
    this.#parts.push(bytes)
    this.#partBytes += bytes.length
    if (this.#partBytes > LARGEST_MESSAGE_BYTES) throw new MalformedError('a message has no end')
    if (!last) return
    const whole = Buffer.concat(this.#parts)
    this.#parts = []
    this.#partBytes = 0
    this.#receive(whole)
  }

  #lose(loss: Loss): void {
    const listener = this.#listener
    this.cut()
    listener?.lost(loss)
  }
}
