import { backoffMs } from '../clock.ts'
import type { Context } from '../context.ts'
import type { GuardedDocument } from '../document/document.ts'
import { lacking } from '../document/lacking.ts'
import { Refusal, roomDeleted, ServiceError } from '../errors.ts'
import type { Follower, JournalEntry, JournalId } from '../ports.ts'
import { totalBytes } from '../util/bytes.ts'
import { Coalesced } from '../util/coalesced.ts'
import type { Backlog } from './backlog.ts'
import { Cursor } from './cursor.ts'
import { decodeEntry, News } from './entry-format.ts'
import { discard } from './generations.ts'
import type { SnapshotKeeper } from './keeper.ts'
import type { StoreListener } from './listener.ts'
import type { Schedule } from './schedule.ts'

/** A confirmed batch that a check finds unseen for this long is looked for in the journal. */
const OVERDUE_MS = 1000
const FIRST_RETRY_MS = 100
const LAST_RETRY_MS = 2000
/** Past a gap, entries are merged only while few of them have to wait for what is in it. */
const MAX_PARKED_PAST_A_GAP = 500

/** A replica, as the part that follows the journal sees it. */
export interface FollowingOwner {
  readonly room: string
  readonly author: string
  readonly generation: number
  readonly state: 'opening' | 'open' | 'closed'
  readonly listener: StoreListener
  readonly document: Pick<GuardedDocument<unknown>, 'doc' | 'parked' | 'merge'>
  readonly backlog: Backlog
  readonly keeper: SnapshotKeeper
  readonly schedule: Schedule
  /** The document has gained something that the snapshot lacks. */
  noteChange(bytes: number): void
  /** Tells whether it worked. */
  compareSnapshot(): Promise<boolean>
  /** "Saved" must not wait for the journal. */
  journalFailed(): void
  /** Takes an error of background work. */
  report(error: unknown): void
}

/** Keeps a replica level with the room's journal. Published entries are only the fast path: the stores are the truth. */
export class Following implements Follower {
  readonly cursor: Cursor
  /** A catch-up is owed. After a failure it is tried with backoff rather than at every entry. */
  behind = false
  readonly #context: Context
  readonly #replica: FollowingOwner
  readonly #catchUp = new Coalesced(() => this.#readJournal())
  #trimmed: JournalId | null = null
  #failures = 0
  #retryAt = 0
  #awaitsSnapshot = false

  constructor(context: Context, replica: FollowingOwner) {
    this.#context = context
    this.#replica = replica
    this.cursor = new Cursor(context.journal, replica.room, (entry) => this.#apply(entry))
  }

  entry(entry: JournalEntry): void {
    try {
      if (this.#replica.state === 'open' && this.cursor.offer(entry)) return
      if (this.#replica.state === 'open') this.#mergePastGap(entry)
      this.interrupted()
    } catch (error) {
      this.#replica.report(error)
    }
  }

  signal(message: Uint8Array): void {
    if (this.#replica.state === 'open') this.#replica.listener.signal(message)
  }

  interrupted(): void {
    this.#replica.schedule.watchClosely()
    if (this.#replica.state === 'open' && !this.behind) void this.catchUp()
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
      this.#replica.report(error)
      this.#replica.journalFailed()
      return false
    }
  }

  /** Finds a lost entry that no later one gives away. */
  async check(askedAt: number): Promise<void> {
    const replica = this.#replica
    const before = this.cursor.id
    try {
      const { head, followers } = await this.#context.journal.check(replica.room)
      replica.listener.counted(followers, askedAt)
      // In a busy room the cursor moves while the answer travels, and the next entry shows any gap.
      const stuck = head !== before && this.cursor.id === before
      if (stuck || replica.backlog.confirmed.some((batch) => batch.openedAt < askedAt - OVERDUE_MS)) this.interrupted()
      // Entries of servers that came and went would otherwise pile up in a room that nobody edits.
      else if (!replica.keeper.changed && followers <= 1) await this.trim(this.cursor.id)
    } catch (error) {
      // Other holders that cannot reach the journal either write their edits to the snapshot.
      replica.schedule.watchClosely()
      replica.report(error)
    }
  }

  /** The snapshot holds all entries up to `covered`. */
  async trim(covered: JournalId | null): Promise<void> {
    if (covered === null || covered === this.#trimmed || this.#replica.state !== 'open') return
    await this.#context.journal.trim(this.#replica.room, covered)
    this.#trimmed = covered
  }

  /** The whole journal, and then the snapshot, which is merged. Trimming follows the snapshot, so this misses nothing. */
  async readStores(): Promise<{ entries: JournalEntry[]; snapshot: Uint8Array[] }> {
    const entries = (await this.#context.journal.read(this.#replica.room, null)) ?? []
    try {
      return { entries, snapshot: await this.#replica.keeper.read() }
    } catch (error) {
      // What was appended to a room that then turned out to be deleted is of no use to anyone.
      if (error instanceof Refusal && this.#replica.state === 'opening')
        void discard(this.#context, this.#replica.room, entries)
      this.#awaitsSnapshot = error instanceof ServiceError && this.#replica.state === 'open'
      if (this.#awaitsSnapshot) for (const entry of entries) this.#mergePastGap(entry)
      throw error
    }
  }

  /** Lets a room's users work together until the gap is filled. The cursor stays, and nothing is called saved. */
  #mergePastGap({ payload }: JournalEntry): void {
    const replica = this.#replica
    const { generation, updates } = decodeEntry(payload)
    if (generation === replica.generation && replica.document.parked.length < MAX_PARKED_PAST_A_GAP)
      this.#merge(updates)
  }

  #merge(updates: readonly Uint8Array[]): void {
    for (const update of updates) if (this.#replica.document.merge(update)) this.#replica.noteChange(update.length)
  }

  #apply({ payload }: JournalEntry): void {
    const replica = this.#replica
    const { generation, author, number, news, updates } = decodeEntry(payload)
    if (generation > replica.generation) throw roomDeleted()
    if (generation < replica.generation || replica.state === 'closed') return
    if (author === replica.author) {
      replica.backlog.seen(number)
      return
    }
    this.#merge(updates)
    if (replica.state !== 'open') return
    if (news & News.snapshot) void replica.compareSnapshot()
    if (news & News.joined) {
      replica.schedule.watchClosely()
      replica.listener.joined()
    }
  }

  async #readJournal(): Promise<void> {
    const { state, backlog, keeper } = this.#replica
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
    const replica = this.#replica
    const { entries, snapshot } = await this.readStores()
    const current = entries
      .map(({ payload }) => decodeEntry(payload))
      .filter((e) => e.generation === replica.generation)
    const lost = lacking(replica.document, [...snapshot, ...current.flatMap((entry) => entry.updates)])
    if (lost.length > 0) replica.noteChange(totalBytes(lost))
    replica.backlog.restore(lost)
    replica.backlog.announce(News.joined)
    replica.schedule.watchClosely()
    this.cursor.restart(entries)
  }
}
