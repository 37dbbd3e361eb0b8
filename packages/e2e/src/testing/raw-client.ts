import { once } from 'node:events'
import {
  type ClientMessage,
  decodeAwareness,
  decodeServerMessage,
  encodeAwareness,
  encodeClientMessage,
  type Hello,
  type ServerMessage,
  SUBPROTOCOL,
} from '@symphony/protocol'
import { until } from '@symphony/testkit'
import WebSocket from 'ws'
import * as Y from 'yjs'

export const roomUrl = (url: string, room: string) => `${url}/rooms/${encodeURIComponent(room)}`

/** A `symphony.v1` client that does only what a test tells it to, and never reconnects. Edits to `doc` are sent. */
export class RawClient {
  readonly doc = new Y.Doc()
  readonly socket: WebSocket
  readonly closed: Promise<{ code: number; reason: string }>
  /** The states of those present, by client id. */
  readonly presence = new Map<number, Record<string, unknown>>()
  /** How many updates were sent, and how many of them the server has reported as saved. */
  sentCount = 0
  savedCount = 0
  readonly #messages: ServerMessage[] = []
  #parts: Uint8Array[] = []
  #presenceClock = 0
  #end: string | undefined

  private constructor(address: string) {
    this.socket = new WebSocket(address, SUBPROTOCOL)
    this.socket.on('message', (bytes: Buffer) => this.#receive(decodeServerMessage(bytes)))
    // Every error ends in `close`, which is what tests look at.
    this.socket.on('error', () => {})
    this.closed = new Promise((resolve) => {
      this.socket.on('close', (code, reason) => {
        this.#end = `${code} ${reason}`
        resolve({ code, reason: reason.toString() })
      })
    })
    this.doc.on('update', (update, origin) => origin === this || this.send({ type: 'update', update }))
  }

  /** Connects and says hello, without waiting for an answer. */
  static async open(address: string, hello: Partial<Hello> = {}) {
    const client = new RawClient(address)
    await once(client.socket, 'open')
    client.send({
      type: 'hello',
      token: null,
      clientId: client.doc.clientID,
      generation: null,
      initial: null,
      ...hello,
    })
    return client
  }

  get text() {
    return this.doc.getText('text')
  }

  send(message: Exclude<ClientMessage, { type: 'unknown' }>) {
    if (message.type === 'update' || message.type === 'step2') this.sentCount++
    this.socket.send(encodeClientMessage(message))
  }

  sendPresence(state: object) {
    const entry = {
      clientId: this.doc.clientID,
      clock: ++this.#presenceClock,
      state: Buffer.from(JSON.stringify(state)),
    }
    this.send({ type: 'awareness', update: encodeAwareness([entry]) })
  }

  broadcast(event: unknown) {
    this.send({ type: 'event', json: Buffer.from(JSON.stringify(event)) })
  }

  received<Type extends ServerMessage['type']>(type: Type) {
    return this.#messages.filter((message) => message.type === type) as Extract<ServerMessage, { type: Type }>[]
  }

  /** Fetches what the server holds. Once it resolves, the server has also handled all that was sent before. */
  async sync() {
    const before = this.received('step2').length
    this.send({ type: 'step1', stateVector: Y.encodeStateVector(this.doc) })
    await this.#until('a sync', () => this.received('step2').length > before)
    return this
  }

  /** Waits until every update sent so far is reported as saved. */
  async saved() {
    const count = this.sentCount
    await this.#until(`${count} updates to be saved`, () => this.savedCount >= count)
  }

  close() {
    this.socket.terminate()
  }

  #until(what: string, check: () => boolean) {
    return until(what, () => {
      if (check()) return true
      if (this.#end) throw new Error(`Closed with ${this.#end} while waiting for ${what}`)
    })
  }

  #receive(message: ServerMessage) {
    this.#messages.push(message)
    switch (message.type) {
      case 'step2':
      case 'update':
        Y.applyUpdate(this.doc, message.update, this)
        break
      case 'saved':
        this.savedCount = message.count
        break
      case 'awareness':
        for (const entry of decodeAwareness(message.update)) {
          const state = JSON.parse(Buffer.from(entry.state).toString())
          if (state === null) this.presence.delete(entry.clientId)
          else this.presence.set(entry.clientId, state)
        }
        break
      case 'part':
        this.#parts.push(message.bytes)
        if (message.last) this.#receive(decodeServerMessage(Buffer.concat(this.#parts.splice(0))))
    }
  }
}
