import { sleep, systemClock } from '../../support/clock.ts'

const WRITES_AT_ONCE = 16
const RETRY_MS = 1000
/** Past this, a room that was left keeps its row until that expires. Peers that ask for it get "not loaded". */
export const MAX_PENDING_REMOVALS = 10_000

/** Makes the directory say whether this server holds the room. */
export type WriteRegistration = (room: string, held: boolean) => Promise<void>

/** Writes the rooms that this server holds to the directory in the background, and retries through outages. */
export class RegistrationWriter {
  readonly #write: WriteRegistration
  readonly #held = new Set<string>()
  /** Rooms whose row may be wrong. */
  readonly #pending = new Set<string>()
  #working: Promise<void> | null = null
  #stopped = false

  constructor(write: WriteRegistration) {
    this.#write = write
  }

  add(room: string): void {
    this.#held.add(room)
    this.#mark(room)
  }

  remove(room: string): void {
    if (this.#held.delete(room)) this.#mark(room)
  }

  rewriteAll(): void {
    for (const room of this.#held) this.#mark(room)
  }

  /** Resolves once nothing is left to write. */
  async settled(): Promise<void> {
    await this.#working
  }

  stop(): void {
    this.#stopped = true
  }

  #mark(room: string): void {
    this.#pending.delete(room)
    if (this.#held.has(room) || this.#pending.size < this.#held.size + MAX_PENDING_REMOVALS) this.#pending.add(room)
    // Begun later, so that `#working` is set before the work can end.
    this.#working ??= Promise.resolve().then(() => this.#work())
  }

  /** One batch at a time, so that a room's writes keep their order. */
  async #work(): Promise<void> {
    while (this.#pending.size > 0 && !this.#stopped) {
      const batch: string[] = []
      for (const room of this.#pending) if (batch.push(room) === WRITES_AT_ONCE) break
      for (const room of batch) this.#pending.delete(room)
      const written = await Promise.all(batch.map((room) => this.#tryWrite(room)))
      if (written.includes(false) && !this.#stopped) await sleep(systemClock, RETRY_MS * (0.5 + systemClock.random()))
    }
    this.#working = null
  }

  async #tryWrite(room: string): Promise<boolean> {
    try {
      await this.#write(room, this.#held.has(room))
      return true
    } catch {
      this.#mark(room)
      return false
    }
  }
}
