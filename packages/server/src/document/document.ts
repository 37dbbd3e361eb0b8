import * as Y from 'yjs'
import { messageOf, Refusal, refusalFor } from '../errors.ts'
import { DEFAULT_LIMITS, type Limits } from '../limits.ts'
import type { Clock } from '../ports.ts'
import { costOf } from './cost.ts'
import { assemble, emptyDoc, type Integration, integrate } from './integrate.ts'
import { Parking } from './parking.ts'
import { inLinearTime } from './time-limit.ts'

/** A room may rebuild a few times at once. After that it rests, for ten times what a rebuild took or a second. */
const REBUILD_BURST_MS = 3000
const MIN_REBUILD_REST_MS = 1000

export const EMPTY_UPDATE: Uint8Array = Uint8Array.of(0, 0)

/** All that a document holds. */
export interface Contents {
  /** Everything integrated, as one update. */
  state: Uint8Array
  parked: Uint8Array[]
}

export interface DocumentListener<Sender> {
  /** `sender` is who has this change already, if anyone. */
  changed(update: Uint8Array, sender: Sender | null): void
  /** An update that was parked or stored proved bad, and is gone. */
  dropped(sender: Sender | null, refusal: Refusal): void
  /** Starting over failed too. The document must be neither served nor stored again. */
  broken(error: unknown): void
}

export interface Acceptance {
  /** What was new, integrated or parked, and so must be stored. */
  kept: Uint8Array[]
  /** Set if a part had to be left out. */
  refusal: Refusal | null
}

/** A Yjs document that no update can break. It remembers what it accepted, and starts over from that after a bad one. */
export class GuardedDocument<Sender> {
  readonly #limits: Limits
  readonly #clock: Clock
  readonly #listener: DocumentListener<Sender>
  readonly #parking = new Parking<Sender>()
  #doc = emptyDoc()
  #state = EMPTY_UPDATE
  #since: Uint8Array[] = []
  #sinceBytes = 0
  #restsUntil = Number.NEGATIVE_INFINITY
  #retryOwed = false

  constructor(limits: Limits, clock: Clock, listener: DocumentListener<Sender>) {
    this.#limits = limits
    this.#clock = clock
    this.#listener = listener
  }

  /** For reading only, and not to be kept: a rebuild replaces it. */
  get doc(): Y.Doc {
    return this.#doc
  }

  get isEmpty(): boolean {
    return this.#doc.store.clients.size === 0 && this.#parking.bytes === 0
  }

  /** An upper bound, exact after `encode`. */
  get sizeBytes(): number {
    return this.#state.length + this.#sinceBytes + this.#parking.bytes
  }

  get parked(): Uint8Array[] {
    return this.#parking.updates
  }

  /** Whether edits should wait, because the document was rebuilt too often. */
  get isResting(): boolean {
    return this.#restsUntil > this.#clock.now()
  }

  /** Everything integrated. The same array comes back until the document changes. */
  encode(): Uint8Array {
    if (this.#since.length > 0) {
      this.#state = Y.encodeStateAsUpdate(this.#doc)
      this.#since = []
      this.#sinceBytes = 0
    }
    return this.#state
  }

  contents(): Contents {
    return { state: this.encode(), parked: this.parked }
  }

  /**
   * Takes a client's update.
   * @throws Refusal or MalformedError, and then nothing has changed
   */
  accept(update: Uint8Array, sender: Sender): Acceptance {
    const { newBytes, steps } = costOf(update, this.#doc, this.#limits.documentBytes)
    this.#checkSize(newBytes)
    const { change, remainder } = this.#integrate(update, this.#limits.nesting, sender, steps)
    const kept = change ? [change] : []
    let refusal: Refusal | null = null
    if (remainder && !this.#parking.has(remainder.update)) {
      if (this.#parking.hasSpace(sender, remainder, this.#limits.documentBytes)) {
        this.#parking.add({ ...remainder, sender })
        kept.push(remainder.update)
      } else refusal = new Refusal('unavailable', 'past the limit on updates that wait for earlier ones')
    }
    if (change) this.#retryParked()
    return { kept, refusal }
  }

  /** Takes an update from the journal, whatever the document's size. Tells whether any of it was new. */
  merge(update: Uint8Array): boolean {
    const outcome = this.#tryPiece(update, null)
    if (outcome === 'changed') this.#retryParked()
    return outcome !== 'known'
  }

  /** Takes a snapshot's or a peer's contents, and tells whether any was new. Throws if the state cannot be applied. */
  mergeContents({ state, parked }: Contents): boolean {
    let isNew: boolean
    if (this.#doc.store.clients.size === 0) {
      this.#doc = assemble([state])
      this.#state = state
      isNew = this.#doc.store.clients.size > 0
      if (isNew) this.#listener.changed(state, null)
    } else isNew = this.#integrate(state, Number.POSITIVE_INFINITY, null).change !== null
    this.#retryParked()
    return parked.filter((update) => this.merge(update)).length > 0 || isNew
  }

  /** Goes on with parked updates that had to wait while the document rested. */
  maintain(): void {
    if (this.#retryOwed && !this.isResting) this.#retryParked()
  }

  #checkSize(newBytes: number): void {
    const { documentBytes } = this.#limits
    if (newBytes === 0 || this.sizeBytes + newBytes <= documentBytes) return
    this.encode()
    if (this.sizeBytes + newBytes <= documentBytes) return
    throw new Refusal('over_limit', `the document limit of ${documentBytes} bytes is reached`)
  }

  #integrate(update: Uint8Array, maxNesting: number, sender: Sender | null, steps = 0): Integration {
    const start = this.#clock.now()
    let integration: Integration
    try {
      integration = inLinearTime(steps, () => integrate(this.#doc, update, maxNesting))
    } catch (error) {
      this.#rebuild(start)
      throw refusalFor(error) ?? new Refusal('malformed', `the update cannot be applied: ${messageOf(error)}`)
    }
    const { change } = integration
    if (change) {
      this.#since.push(change)
      this.#sinceBytes += change.length
      this.#listener.changed(change, sender)
    }
    return integration
  }

  #tryPiece(update: Uint8Array, sender: Sender | null): 'changed' | 'parked' | 'known' {
    // Lowering the limit must not cost edits that were saved under the default.
    const maxNesting = sender ? this.#limits.nesting : Math.max(this.#limits.nesting, DEFAULT_LIMITS.nesting)
    try {
      const { change, remainder } = this.#integrate(update, maxNesting, null)
      const parked = remainder !== null && this.#parking.add({ ...remainder, sender })
      return change ? 'changed' : parked ? 'parked' : 'known'
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      this.#listener.dropped(sender, error)
      return 'known'
    }
  }

  #retryParked(): void {
    this.#retryOwed = this.#parking.bytes > 0
    while (this.#retryOwed && !this.isResting) {
      const piece = this.#parking.takeReady(this.#doc)
      if (piece) this.#tryPiece(piece.update, piece.sender)
      else this.#retryOwed = false
    }
  }

  #rebuild(start: number): void {
    try {
      this.#doc = assemble([this.#state, ...this.#since])
    } catch (error) {
      this.#listener.broken(error)
      throw error
    }
    const now = this.#clock.now()
    const restMs = Math.max(MIN_REBUILD_REST_MS, 10 * (now - start))
    this.#restsUntil = Math.max(this.#restsUntil, now - REBUILD_BURST_MS) + restMs
  }
}
