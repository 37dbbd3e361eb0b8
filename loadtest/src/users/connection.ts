import {
  CloseCode,
  encodeClientMessage,
  OPEN_TIMEOUT_MS,
  retryWithinMs,
  type ServerMessage,
  SILENCE_MS,
  STABLE_AFTER_MS,
  TRIES_WITH_AFFINITY,
} from '@symphony/protocol'
import type { Context } from './context.ts'
import { Line, type LineListener, type Loss, roomUrl } from './line.ts'

export interface Address {
  server: string
  room: string
  /** The token's user. */
  user: string
  clientId: number
}

/** What is said on a connection's lines. */
export interface Conversation {
  readonly readsPresence: boolean
  /** Hello has been sent on a new line. */
  started(): void
  received(message: ServerMessage, nowMs: number): void
  ended(): void
}

/** Whether a close code tells the client to stop. */
const isFinal = (code = 0): boolean => code >= 4400 && code < 4500

/** Keeps a line to a room open and its token fresh, as the SDK does. */
export class Connection implements LineListener {
  readonly readsPresence: boolean
  /** When the current line brought the room's state; Infinity until it has. */
  liveSinceMs: number = Number.POSITIVE_INFINITY
  isClosed = false
  readonly #context: Context
  readonly #address: Address
  readonly #conversation: Conversation
  #line: Line | null = null
  #isOpen = false
  #heardMs = 0
  /** Lines lost since one lasted. */
  #retries = 0
  /** Lines lost since one synced. */
  #failures = 0
  #generation: number | null = null
  #token: string | null = null
  #renewMs = 0

  constructor(context: Context, address: Address, conversation: Conversation) {
    this.#context = context
    this.#address = address
    this.#conversation = conversation
    this.readsPresence = conversation.readsPresence
  }

  get isLive(): boolean {
    return this.liveSinceMs !== Number.POSITIVE_INFINITY
  }

  async open(): Promise<void> {
    const { now, plan } = this.#context
    if (now() >= this.#renewMs) await this.#mint()
    if (this.isClosed) return
    const { server, room } = this.#address
    this.#heardMs = now()
    this.#line = new Line(roomUrl(server, room, plan.affinity && this.#failures < TRIES_WITH_AFFINITY), this)
  }

  send(message: Uint8Array): void {
    this.#line?.send(message)
  }

  /** Called about once a second, in place of timers of its own. */
  maintain(nowMs: number): void {
    if (!this.#line) return
    if (nowMs - this.#heardMs > (this.#isOpen ? SILENCE_MS : OPEN_TIMEOUT_MS)) {
      this.lost({ kind: this.#isOpen ? 'silence' : 'open_timeout' })
    } else if (this.isLive && this.#token !== null && nowMs >= this.#renewMs) void this.#renew()
  }

  /** Cuts the line on purpose, and comes back. */
  drop(): void {
    if (this.#line) this.#retry()
  }

  async close(): Promise<void> {
    const line = this.#line
    this.isClosed = true
    this.#forgetLine()
    await line?.close()
  }

  // LineListener

  opened(): void {
    this.#isOpen = true
    this.heard()
    const { clientId } = this.#address
    this.send(
      encodeClientMessage({ type: 'hello', token: this.#token, clientId, generation: this.#generation, initial: null }),
    )
    this.#conversation.started()
  }

  heard(): void {
    this.#heardMs = this.#context.now()
  }

  received(message: ServerMessage): void {
    if (message.type === 'welcome') this.#generation = message.generation
    if (message.type === 'step2' && !this.isLive) {
      this.liveSinceMs = this.#heardMs
      this.#failures = 0
    }
    this.#conversation.received(message, this.#heardMs)
  }

  lost({ kind, code }: Loss): void {
    const { meter } = this.#context
    meter.error(kind)
    if (this.isLive) meter.counts.dropped++
    if (code === CloseCode.tokenExpired) this.#renewMs = 0
    this.isClosed = isFinal(code)
    this.#retry(code)
  }

  #retry(code?: number): void {
    const { now, scheduler } = this.#context
    if (!this.isLive) this.#failures++
    else if (now() - this.liveSinceMs >= STABLE_AFTER_MS) this.#retries = 0
    this.#line?.cut()
    this.#forgetLine()
    if (this.isClosed) return
    scheduler.at(now() + Math.random() * retryWithinMs(this.#retries++, code), () => void this.open())
  }

  #forgetLine(): void {
    this.#line = null
    this.#isOpen = false
    this.liveSinceMs = Number.POSITIVE_INFINITY
    this.#conversation.ended()
  }

  async #mint(): Promise<void> {
    const { now, plan, mint } = this.#context
    this.#renewMs = now() + (plan.tokenSeconds * 1000) / 2
    this.#token = await mint(this.#address.user)
  }

  async #renew(): Promise<void> {
    await this.#mint()
    if (this.#isOpen && this.#token !== null) this.send(encodeClientMessage({ type: 'token', token: this.#token }))
  }
}
