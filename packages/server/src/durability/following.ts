import { backoffMs } from '../clock.ts'
import type { Context } from '../context.ts'
import { lacking } from '../document/lacking.ts'
import { Refusal, ServiceError } from '../errors.ts'
import type { Follower, JournalEntry, JournalId } from '../ports.ts'
import { totalBytes } from '../util/bytes.ts'
import { Coalesced } from '../util/coalesced.ts'
import type { Copy } from './copy.ts'
import { Cursor } from './cursor.ts'
import { decodeEntry, News } from './entry-format.ts'
import { discard } from './generations.ts'
import { roomDeleted } from './keeper.ts'

/** A confirmed batch that a check finds unseen for this long is looked for in the journal. */
const OVERDUE_MS = 1000
const FIRST_RETRY_MS = 100
const LAST_RETRY_MS = 2000
/** Past a gap, entries are merged only while few of them have to wait for what is in it. */
const MAX_PARKED_PAST_A_GAP = 500

/** Keeps a copy level with the room's journal. Published entries are only the fast path: the stores are the truth. */
export class Following implements Follower {
  readonly cursor: Cursor
  /** A catch-up is owed. After a failure it is tried with backoff rather than at every entry. */
  behind = false
  readonly #context: Context
  readonly #copy: Copy
  readonly #catchUp = new Coalesced(() => this.#readJournal())
  #trimmed: JournalId | null = null
  #failures = 0
  #retryAt = 0
  #awaitsSnapshot = false

  constructor(context: Context, copy: Copy) {
    this.#context = context
    this.#copy = copy
    this.cursor = new Cursor(context.journal, copy.room, (entry) => this.#apply(entry))
  }

  entry(entry: JournalEntry): void {
    try {
      if (this.#copy.state === 'open' && this.cursor.offer(entry)) return
      if (this.#copy.state === 'open') this.#mergePastGap(entry)
      this.interrupted()
    } catch (error) {
      this.#copy.report(error)
    }
  }

  signal(message: Uint8Array): void {
    if (this.#copy.state === 'open') this.#copy.listener.signal(message)
  }

  interrupted(): void {
    this.#copy.schedule.watchClosely()
    if (this.#copy.state === 'open' && !this.behind) void this.catchUp()
    else this.behind = true
  }

  maintain(): void {
    if (this.behind && !this.#catchUp.running && this.#context.clock.now() >= this.#retryAt) void this.catchUp()
  }

  /** Reads the journal to its end, by a request that begins now or later. Tells whether that worked. */
  async catchUp(): Promise<boolean> {
    this.behind = false
    try {
      await this.#catchUp.run()
      this.#failures = 0
      return true
    } catch (error) {
      const { clock } = this.#context
      this.#retryAt = clock.now() + backoffMs(clock, this.#failures++, FIRST_RETRY_MS, LAST_RETRY_MS)
      this.behind = error instanceof ServiceError
      this.#copy.report(error)
      this.#copy.journalFailed()
      return false
    }
  }

  /** Finds a lost entry that no later one gives away. */
  async check(askedAt: number): Promise<void> {
    const copy = this.#copy
    const before = this.cursor.id
    try {
      const { head, followers } = await this.#context.journal.check(copy.room)
      copy.listener.counted(followers, askedAt)
      // In a busy room the cursor moves while the answer travels, and the next entry shows any gap.
      const stuck = head !== before && this.cursor.id === before
      if (stuck || copy.backlog.confirmed.some((batch) => batch.openedAt < askedAt - OVERDUE_MS)) this.interrupted()
      // Entries of servers that came and went would otherwise pile up in a room that nobody edits.
      else if (!copy.keeper.changed && followers <= 1) await this.trim(this.cursor.id)
    } catch (error) {
      // Other holders that cannot reach the journal either write their edits to the snapshot.
      copy.schedule.watchClosely()
      copy.report(error)
    }
  }

  /** The snapshot holds all entries up to `covered`. */
  async trim(covered: JournalId | null): Promise<void> {
    if (covered === null || covered === this.#trimmed || this.#copy.state !== 'open') return
    await this.#context.journal.trim(this.#copy.room, covered)
    this.#trimmed = covered
  }

  /** The whole journal, and then the snapshot, which is merged. Trimming follows the snapshot, so this misses nothing. */
  async readStores(): Promise<{ entries: JournalEntry[]; snapshot: Uint8Array[] }> {
    const entries = (await this.#context.journal.read(this.#copy.room, null)) ?? []
    try {
      return { entries, snapshot: await this.#copy.keeper.read() }
    } catch (error) {
      // What was appended to a room that then turned out to be deleted is of no use to anyone.
      if (error instanceof Refusal && this.#copy.state === 'opening')
        void discard(this.#context, this.#copy.room, entries)
      this.#awaitsSnapshot = error instanceof ServiceError && this.#copy.state === 'open'
      if (this.#awaitsSnapshot) for (const entry of entries) this.#mergePastGap(entry)
      throw error
    }
  }

  /** Lets a room's users work together until the gap is filled. The cursor stays, and nothing is called saved. */
  #mergePastGap({ payload }: JournalEntry): void {
    const copy = this.#copy
    const { generation, updates } = decodeEntry(payload)
    if (generation === copy.generation && copy.document.parked.length < MAX_PARKED_PAST_A_GAP) this.#merge(updates)
  }

  #merge(updates: readonly Uint8Array[]): void {
    for (const update of updates) if (this.#copy.document.merge(update)) this.#copy.noteChange(update.length)
  }

  #apply({ payload }: JournalEntry): void {
    const copy = this.#copy
    const { generation, author, number, news, updates } = decodeEntry(payload)
    if (generation > copy.generation) throw roomDeleted()
    if (generation < copy.generation || copy.state === 'closed') return
    if (author === copy.author) {
      copy.backlog.seen(number)
      return
    }
    this.#merge(updates)
    if (copy.state !== 'open') return
    if (news & News.snapshot) void copy.compareSnapshot()
    if (news & News.joined) {
      copy.schedule.watchClosely()
      copy.listener.joined()
    }
  }

  async #readJournal(): Promise<void> {
    const { state, backlog, keeper } = this.#copy
    if (state !== 'open') return
    // While the snapshot cannot be read, reading the growing journal again and again would gain nothing.
    if (this.#awaitsSnapshot) await keeper.compare()
    this.#awaitsSnapshot = false
    const { confirmed } = backlog
    const how = (await this.cursor.readOn()) ? 'read' : 'reconcile'
    if (how === 'reconcile') await this.#reconcile()
    backlog.resend(confirmed)
    this.#context.events.emit('caughtUp', how)
  }

  /** Merges both stores, and appends whatever this server holds that they lack. */
  async #reconcile(): Promise<void> {
    const copy = this.#copy
    const { entries, snapshot } = await this.readStores()
    const current = entries.map(({ payload }) => decodeEntry(payload)).filter((e) => e.generation === copy.generation)
    const lost = lacking(copy.document, [...snapshot, ...current.flatMap((entry) => entry.updates)])
    if (lost.length > 0) copy.noteChange(totalBytes(lost))
    copy.backlog.restore(lost)
    copy.backlog.announce(News.joined)
    copy.schedule.watchClosely()
    this.cursor.restart(entries)
  }
}
