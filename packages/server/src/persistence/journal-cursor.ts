import type { Journal, JournalEntry, JournalId } from '../storage/interfaces.ts'

/** A server's place in a room's journal. It moves only through consecutive entries. */
export class JournalCursor {
  /** The last entry applied; null before the first of a journal that was empty. */
  id: JournalId | null = null
  readonly #journal: Journal
  readonly #room: string
  readonly #apply: (entry: JournalEntry) => void
  /** Entries that were read and may yet be published, which would look like a gap. */
  #alreadyRead: Set<JournalId> | null = null

  constructor(journal: Journal, room: string, apply: (entry: JournalEntry) => void) {
    this.#journal = journal
    this.#room = room
    this.#apply = apply
  }

  /** Takes a published entry. False means that there is a gap before it. */
  offer(entry: JournalEntry): boolean {
    if (entry.previous !== this.id) return this.#alreadyRead?.delete(entry.id) ?? false
    this.#alreadyRead = null
    this.#step(entry)
    return true
  }

  /** Applies what the journal has after this place. False means that the place is no longer in the journal. */
  async readOn(): Promise<boolean> {
    const from = this.id
    const entries = await this.#journal.read(this.#room, from)
    if (!entries || (entries[0] && entries[0].previous !== from)) return false
    // Some may have been published and applied in the meantime.
    for (const entry of entries) if (entry.previous === this.id) this.#step(entry)
    this.#remember(entries)
    return true
  }

  /** Applies a whole journal, and moves to its end. */
  restart(entries: readonly JournalEntry[]): void {
    for (const entry of entries) this.#apply(entry)
    this.id = entries.at(-1)?.id ?? null
    this.#remember(entries)
  }

  #step(entry: JournalEntry): void {
    this.#apply(entry)
    this.id = entry.id
  }

  #remember(entries: readonly JournalEntry[]): void {
    if (entries.length > 0) this.#alreadyRead = new Set(entries.slice(-256).map((entry) => entry.id))
  }
}
