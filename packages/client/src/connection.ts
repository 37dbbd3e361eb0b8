import { CloseCode, OPEN_TIMEOUT_MS, retryWithinMs, SILENCE_MS, STABLE_AFTER_MS } from '@symphony/protocol'
import { Signal } from './emitter.ts'
import { SymphonyError, type SymphonyErrorCode } from './errors.ts'
import type { Tokens } from './tokens.ts'
import type { Line, Transport } from './transport/transport.ts'
import { onWake } from './wake.ts'

export type Status = 'connecting' | 'connected' | 'reconnecting' | 'closed'

/** A revocation also refuses the tokens issued in the rest of its second. */
const AFTER_REVOCATION_MS = 1_000

const FINAL_CLOSES: Record<number, [SymphonyErrorCode, string]> = {
  [CloseCode.malformed]: ['malformed', 'The server could not read a message'],
  [CloseCode.badToken]: ['bad_token', 'The server needs a valid token'],
  [CloseCode.tokenExpired]: ['token_expired', 'The token cannot be renewed'],
  [CloseCode.forbidden]: ['forbidden', 'The server refused this user'],
  [CloseCode.deleted]: ['room_deleted', 'The room was deleted'],
  [CloseCode.overLimit]: ['over_limit', 'A limit of the server was passed'],
}

/** What is said on a line. It is made when the line opens and ended when the line is lost. */
export interface Conversation {
  start(): void
  receive(message: Uint8Array): void
  end(): void
}

export interface ConnectionOptions {
  transport: Transport
  tokens: Tokens
  /** No line is opened before this resolves. */
  ready?: Promise<void>
  converse(line: Line): Conversation
  /** The server closed the room for good, or the platform refuses its address. */
  refused(error: SymphonyError): void
}

type State =
  /** For its time to come, then for a token. */
  | { name: 'waiting' }
  | { name: 'opening'; line: Line }
  | { name: 'syncing'; line: Line; conversation: Conversation }
  | { name: 'live'; line: Line; conversation: Conversation; since: number }
  | { name: 'closed' }

/** Keeps a line to a room open: waiting, opening, syncing, live, and back to waiting when the line is lost. */
export class Connection {
  readonly status: Signal<Status> = new Signal<Status>('connecting')
  readonly #options: ConnectionOptions
  #state: State = { name: 'waiting' }
  /** The one timer of the current state. */
  #timer: ReturnType<typeof setTimeout> | undefined
  #heardAt = 0
  /** Lines lost since one lasted. */
  #retries = 0
  /** Lines lost since one synced. */
  #failures = 0
  /** A token was refused since a line last synced. */
  #wasRefused = false
  #stopWaking: (() => void) | undefined

  constructor(options: ConnectionOptions) {
    this.#options = options
    // Not at once, so that a room entered and left in one go costs no socket.
    Promise.resolve(options.ready).then(() => {
      if (this.#state.name === 'closed') return
      this.#stopWaking = onWake((networkChanged) => this.#wake(networkChanged))
      this.#open()
    })
  }

  /** The conversation has brought the server's state. */
  synced(): void {
    if (this.#state.name !== 'syncing') return
    this.#state = { ...this.#state, name: 'live', since: Date.now() }
    this.#failures = 0
    this.#wasRefused = false
    this.status.set('connected')
  }

  /** Gives up the current line and tries another after a while, which depends on the code that it closed with. */
  retry(code?: number, afterMs = 0): void {
    const state = this.#state
    if (!('line' in state)) return
    if (state.name !== 'live') this.#failures++
    else if (Date.now() - state.since >= STABLE_AFTER_MS) this.#retries = 0
    const withinMs = retryWithinMs(this.#retries++, code)

    this.#options.tokens.cancel()
    this.#enter({ name: 'waiting' }, afterMs + Math.random() * withinMs, () => this.#open())
    state.line.abort()
    if ('conversation' in state) state.conversation.end()
    // Ending the conversation runs the app's listeners, which may have left the room.
    if (state.name === 'live' && this.#state.name === 'waiting') this.status.set('reconnecting')
  }

  close(): void {
    const state = this.#state
    clearTimeout(this.#timer)
    this.#options.tokens.cancel()
    this.#stopWaking?.()
    this.#state = { name: 'closed' }
    if ('line' in state) state.line.close()
    if ('conversation' in state) state.conversation.end()
    this.status.set('closed')
  }

  #enter(state: State, timeoutMs: number, timedOut: () => void): void {
    clearTimeout(this.#timer)
    this.#state = state
    this.#timer = setTimeout(timedOut, timeoutMs)
  }

  /** Cuts a wait short, but not the one after a refused token: the only fresh try would be spent too soon. */
  #wake(networkChanged: boolean): void {
    if ('conversation' in this.#state) this.#checkSilence()
    else if (networkChanged) this.retry()
    if (this.#state.name !== 'waiting' || this.#wasRefused) return
    clearTimeout(this.#timer)
    this.#open()
  }

  #open(): void {
    if (this.#state.name === 'waiting') this.#options.tokens.ensure(() => this.#dial())
  }

  #dial(): void {
    try {
      const line: Line = this.#options.transport(
        {
          opened: () => this.#opened(line),
          received: (message) => this.#received(message),
          closed: (code, reason) => this.#closed(code, reason),
        },
        this.#failures,
      )
      this.#enter({ name: 'opening', line }, OPEN_TIMEOUT_MS, () => this.retry())
    } catch (cause) {
      // Such as ws:// from an https:// page: no retry can help.
      this.#options.refused(new SymphonyError('invalid_url', `The server's URL cannot be opened: ${cause}`, { cause }))
    }
  }

  #opened(line: Line): void {
    const conversation = this.#options.converse(line)
    this.#heardAt = Date.now()
    this.#enter({ name: 'syncing', line, conversation }, SILENCE_MS, () => this.#checkSilence())
    conversation.start()
  }

  #received(message: Uint8Array): void {
    this.#heardAt = Date.now()
    if ('conversation' in this.#state) this.#state.conversation.receive(message)
  }

  /** Goes by timestamps, because a hidden tab's timers are late while its messages are not. */
  #checkSilence(): void {
    const silentMs = Math.max(0, Date.now() - this.#heardAt)
    if (silentMs >= SILENCE_MS) this.retry()
    else this.#enter(this.#state, SILENCE_MS - silentMs, () => this.#checkSilence())
  }

  #closed(code: number, reason: string): void {
    const final = FINAL_CLOSES[code]
    if (this.#triesFreshToken(code)) this.retry(code, code === CloseCode.forbidden ? AFTER_REVOCATION_MS : 0)
    else if (final)
      this.#options.refused(new SymphonyError(final[0], reason ? `${final[1]}: ${reason}` : `${final[1]}.`))
    else this.retry(code)
  }

  /** An expired token is always replaced, and a refused one once. */
  #triesFreshToken(code: number): boolean {
    if (code === CloseCode.tokenExpired) return this.#options.tokens.discard()
    if (this.#wasRefused || (code !== CloseCode.badToken && code !== CloseCode.forbidden)) return false
    this.#wasRefused = true
    return this.#options.tokens.discard()
  }
}
