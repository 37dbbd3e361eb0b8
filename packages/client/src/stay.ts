import { SymphonyError } from './errors.ts'
import type { JsonObject } from './json.ts'
import { Room } from './room.ts'
import type { Session } from './session.ts'
import { inTransaction, lock, unlock } from './shared/transactions.ts'
import { Subscriptions } from './subscriptions.ts'

const SEND_AFTER_LEAVE_MS = 30_000

/** Counts the enters and leaves of one room, and after the last leave lets its unsaved edits go out. */
export class Stay<P, E> {
  readonly room: Room<P, E>
  readonly #session: Session<P, E>
  readonly #subscriptions = new Subscriptions()
  readonly #ended: () => void
  #holders = 0
  /** Set between the last leave and the end. */
  #stopLingering: (() => void) | null = null

  constructor(name: string, session: Session<P, E>, ended: () => void) {
    this.room = new Room(name, session, this.#subscriptions)
    this.#session = session
    this.#ended = ended
  }

  enter(presence: JsonObject): void {
    if (this.#holders++ > 0) return
    // Coming back in time keeps the unsaved edits, and nothing else of the earlier visit.
    this.#stopLingering?.()
    this.#subscriptions.clear()
    unlock(this.#session.doc)
    this.#session.presence.arrive(presence)
  }

  leave(): void {
    if (this.#holders === 0 || --this.#holders > 0) return
    const { doc, saveStatus, presence } = this.#session
    lock(doc)
    presence.depart()

    const endIfSettled = () => {
      if (saveStatus.value === 'saved' || saveStatus.value === 'rejected') this.#end()
    }
    const timer = setTimeout(() => this.#end(), SEND_AFTER_LEAVE_MS)
    // In a microtask, so that the app's own listeners hear of the change before they are dropped.
    const endSoon = () => queueMicrotask(() => this.#stopLingering && endIfSettled())
    const stopWatching = saveStatus.on(endSoon)
    this.#stopLingering = () => {
      this.#stopLingering = null
      clearTimeout(timer)
      stopWatching()
    }
    // Inside a listener or a bundle, the edit at hand is not counted yet.
    if (inTransaction(doc)) endSoon()
    else endIfSettled()
  }

  /** Ends the stay at once, whoever holds the room and whatever is unsaved. */
  logout(): void {
    this.#holders = 0
    lock(this.#session.doc)
    this.#session.copy?.stop()
    this.#end(new SymphonyError('logged_out', 'The user logged out.'))
  }

  #end(error?: SymphonyError): void {
    this.#stopLingering?.()
    this.#ended()
    const unsaved = this.#session.saves.pending ? ' before its edits were saved' : ''
    this.#session.close(error ?? new SymphonyError('room_left', `The room was left${unsaved}.`))
    this.#subscriptions.clear()
    this.#session.doc.destroy()
  }
}
