import { randomId, within } from '../clock.ts'
import type { Context } from '../context.ts'
import { type Contents, type DocumentListener, GuardedDocument } from '../document/document.ts'
import { lacking } from '../document/lacking.ts'
import { Refusal, ServiceError } from '../errors.ts'
import type { LoadSource } from '../events.ts'
import type { Follower, JournalEntry, JournalId, Subscription } from '../ports.ts'
import { totalBytes } from '../util/bytes.ts'
import { Coalesced } from '../util/coalesced.ts'
import { askPeers } from './ask-peers.ts'
import { Backlog, type BacklogOwner, type Batch } from './backlog.ts'
import { Cursor } from './cursor.ts'
import { decodeEntry, encodeEntry, News } from './entry-format.ts'
import { encodeHandover, type Handover } from './handover-format.ts'
import { roomDeleted, SnapshotKeeper } from './keeper.ts'
import { Schedule } from './schedule.ts'

/** How long a client waits for the stores to confirm that a room in memory is current. */
const REFRESH_MS = 1000

export interface ReplicaListener<Sender> extends DocumentListener<Sender> {
  /** More of the room's edits are stored. */
  stored(): void
  /** `flush` should be called at the next tick. */
  wantsFlush(): void
  signal(message: Uint8Array): void
  /** Another server has opened the room. */
  joined(): void
  /** At `askedAt` or later, this many servers followed the room, this one included. */
  counted(followers: number, askedAt: number): void
  /** The room has a newer generation. This replica must not be used again. */
  superseded(refusal: Refusal): void
}

/**
 * One server's copy of a room's document, kept durable and in step with the other servers' copies.
 * The stores are the truth; published entries are only the fast path.
 */
export class Replica<Sender> implements Follower, BacklogOwner {
  readonly document: GuardedDocument<Sender>
  readonly backlog: Backlog
  readonly author: string
  readonly #context: Context
  readonly #room: string
  readonly #listener: ReplicaListener<Sender>
  readonly #keeper: SnapshotKeeper
  readonly #cursor: Cursor
  readonly #schedule: Schedule
  readonly #catchUp = new Coalesced(() => this.#readJournal())
  readonly #compare = new Coalesced(() => this.#keeper.compare())
  #state: 'opening' | 'open' | 'closed' = 'opening'
  #subscription: Subscription | null = null
  /** A catch-up is owed. It is tried at the next upkeep rather than at every entry. */
  #behind = false
  #checkpointing = false
  #trimmed: JournalId | null = null

  constructor(context: Context, room: string, listener: ReplicaListener<Sender>) {
    this.#context = context
    this.#room = room
    this.#listener = listener
    this.author = randomId(context.clock)
    this.document = new GuardedDocument(context.limits, context.clock, listener)
    this.backlog = new Backlog(context, this)
    this.#keeper = new SnapshotKeeper(context, room, this.document)
    this.#cursor = new Cursor(context.journal, room, (entry) => this.#apply(entry))
    this.#schedule = new Schedule(context)
  }

  get generation(): number {
    return this.#keeper.generation ?? 0
  }

  get exists(): boolean {
    return this.#keeper.exists
  }

  get createdAt(): number {
    return this.#keeper.createdAt
  }

  /** Whether it can leave memory: the snapshot holds everything, and the other holders have been told. */
  get isSettled(): boolean {
    return !this.#keeper.changed && this.backlog.isEmpty && !this.#checkpointing
  }

  /** Loads the whole room, or throws. */
  async open(fromPeers: boolean): Promise<LoadSource> {
    const { journal, peers } = this.#context
    this.#subscription = journal.follow(this.#room, this)
    const [answer] = await Promise.all([
      fromPeers && journal.shared ? askPeers(this.#context, this.#room) : ('nobody' as const),
      this.#subscription.ready.catch(() => {}),
    ])
    if (typeof answer === 'string') await this.#load(answer === 'silent')
    else this.#takeOver(answer)
    if (this.#state === 'closed') throw new Refusal('restarting', 'the room was closed while it loaded')
    this.#state = 'open'
    if (journal.shared) {
      this.backlog.announce(News.joined)
      peers.register(this.#room)
    }
    if (this.#behind) this.#startCatchUp()
    return typeof answer === 'string' ? 'store' : 'peer'
  }

  /** Takes a client's edit. @throws Refusal or MalformedError */
  accept(update: Uint8Array, sender: Sender): void {
    const { kept, refusal } = this.document.accept(update, sender)
    if (kept.length > 0) {
      this.#noteChange(totalBytes(kept))
      this.backlog.add(kept)
      this.#context.events.emit('edited', this.#room)
    }
    if (refusal) throw refusal
  }

  /** Stores initial content if the room never existed, and tells whether it did. */
  async create(contents: Contents): Promise<boolean> {
    try {
      return await this.#keeper.create(contents)
    } catch (error) {
      this.#report(error)
      throw error
    } finally {
      // A write that failed may have been applied, and whoever wrote first may not live to tell of it.
      if (this.#context.journal.shared) this.backlog.announce(News.snapshot)
    }
  }

  /**
   * Merges a newer snapshot, and with `journalToo` newer entries, by requests that begin now.
   * While a store is down or slow, the room goes on as it is.
   */
  async refresh(journalToo: boolean): Promise<void> {
    if (!this.#context.journal.shared) return
    const work = [this.#compareSnapshot(), journalToo ? this.#tryCatchUp() : null]
    await within<unknown>(this.#context.clock, REFRESH_MS, Promise.all(work), () => null)
  }

  handOver(): Uint8Array {
    const { document, backlog } = this
    const place = { cursor: this.#cursor.id, unseen: backlog.unseen }
    return encodeHandover({ ...this.#keeper.standing, ...document.contents(), ...place })
  }

  checkpointSoon(): void {
    if (this.#keeper.changed) this.#schedule.hurry()
  }

  /** Starts whatever is due. */
  maintain(now: number): void {
    this.document.maintain()
    if (this.#behind && !this.#catchUp.running) void this.#tryCatchUp()
    if (this.#context.journal.shared && this.#schedule.takeCheck(now)) void this.#check(now)
    if (this.#keeper.changed && !this.#checkpointing && this.#schedule.takeCheckpoint(now)) void this.#checkpoint()
  }

  close(): void {
    const { journal, peers } = this.#context
    const wasOpen = this.#state === 'open'
    this.#state = 'closed'
    this.#subscription?.stop()
    this.#subscription = null
    this.backlog.close()
    if (!wasOpen) return
    if (journal.shared) peers.deregister(this.#room)
    // If this fails, a sweep does it.
    if (this.isSettled && this.#cursor.id !== null) journal.release(this.#room, this.#cursor.id).catch(() => {})
  }

  // Follower

  entry(entry: JournalEntry): void {
    try {
      if (this.#state !== 'open' || !this.#cursor.offer(entry)) this.#startCatchUp()
    } catch (error) {
      this.#report(error)
    }
  }

  signal(message: Uint8Array): void {
    if (this.#state === 'open') this.#listener.signal(message)
  }

  interrupted(): void {
    this.#startCatchUp()
  }

  // BacklogOwner

  async append({ number, news, updates }: Batch): Promise<void> {
    const { journal, clock } = this.#context
    const askedAt = clock.now()
    const payload = encodeEntry({ generation: this.generation, author: this.author, number, news, updates })
    const { followers } = await journal.append(this.#room, payload)
    this.#listener.counted(followers, askedAt)
  }

  stored(): void {
    this.#listener.stored()
  }

  wantsToSend(): void {
    this.#listener.wantsFlush()
  }

  appendFailed(): void {
    if (this.backlog.stored < this.backlog.mark) this.checkpointSoon()
  }

  echoMissing(): void {
    this.#startCatchUp()
  }

  // Opening

  async #load(aHolderIsSilent: boolean): Promise<void> {
    // Trimming follows the snapshot, so this order misses nothing.
    const entries = (await this.#context.journal.read(this.#room, null)) ?? []
    await this.#keeper.read()
    // A held room's journal is never empty, so it was lost, and the holder's memory may be the only copy.
    if (aHolderIsSilent && entries.length === 0) throw new ServiceError('the server that holds the room is silent')
    this.#cursor.restart(entries)
  }

  #takeOver(handover: Handover): void {
    this.document.mergeContents(handover)
    this.#keeper.adopt(handover)
    this.#cursor.id = handover.cursor
    this.backlog.add(handover.unseen)
    this.#behind = true
  }

  // Following

  #apply({ payload }: JournalEntry): void {
    const { generation, author, number, news, updates } = decodeEntry(payload)
    if (generation > this.generation) throw roomDeleted()
    if (generation < this.generation || this.#state === 'closed') return
    if (author === this.author) {
      this.backlog.seen(number)
      return
    }
    for (const update of updates) if (this.document.merge(update)) this.#noteChange(update.length)
    if (this.#state !== 'open') return
    if (news & News.snapshot) void this.#compareSnapshot()
    if (news & News.joined) {
      this.#schedule.watchClosely()
      this.#listener.joined()
    }
  }

  #startCatchUp(): void {
    if (this.#state === 'open' && !this.#behind) void this.#tryCatchUp()
    else this.#behind = true
  }

  async #tryCatchUp(): Promise<void> {
    this.#behind = false
    try {
      await this.#catchUp.run()
    } catch (error) {
      this.#behind = error instanceof ServiceError
      this.#report(error)
      // "Saved" must not wait for a journal that cannot be read.
      this.appendFailed()
    }
  }

  async #readJournal(): Promise<void> {
    if (this.#state !== 'open') return
    const confirmed = this.backlog.confirmed
    const how = (await this.#cursor.readOn()) ? 'read' : 'reconcile'
    if (how === 'reconcile') await this.#reconcile()
    this.backlog.resend(confirmed)
    this.#context.events.emit('caughtUp', how)
    this.#schedule.watchClosely()
  }

  /** Merges both stores, and appends whatever this server holds that they lack. */
  async #reconcile(): Promise<void> {
    const entries = (await this.#context.journal.read(this.#room, null)) ?? []
    const snapshot = await this.#keeper.read()
    const current = entries.map(({ payload }) => decodeEntry(payload)).filter((e) => e.generation === this.generation)
    const lost = lacking(this.document, [...snapshot, ...current.flatMap((entry) => entry.updates)])
    if (lost.length > 0) this.#noteChange(totalBytes(lost))
    this.backlog.restore(lost)
    this.backlog.announce(News.joined)
    this.#cursor.restart(entries)
  }

  async #check(askedAt: number): Promise<void> {
    if (this.#schedule.takeComparison(askedAt)) void this.#compareSnapshot()
    const before = this.#cursor.id
    try {
      const { head, followers } = await this.#context.journal.check(this.#room)
      this.#listener.counted(followers, askedAt)
      // In a busy room the cursor moves while the answer travels, and the next entry shows any gap.
      const stuck = head !== before && this.#cursor.id === before
      if (stuck || this.backlog.confirmed.some((batch) => batch.openedAt < askedAt - REFRESH_MS)) this.#startCatchUp()
      else if (!this.#keeper.changed && followers <= 1) await this.#trim(this.#cursor.id)
    } catch (error) {
      // Other holders that cannot reach the journal either write their edits to the snapshot.
      this.#schedule.watchClosely()
      this.#report(error)
    }
  }

  // Snapshots

  #noteChange(bytes: number): void {
    this.#keeper.noteChange()
    this.#schedule.noteChange(bytes)
  }

  async #compareSnapshot(): Promise<void> {
    try {
      await this.#compare.run()
    } catch (error) {
      this.#schedule.compareSoon()
      this.#report(error)
    }
  }

  async #checkpoint(): Promise<void> {
    this.#checkpointing = true
    try {
      const { mark, covered } = await this.#context.checkpointSlot(() =>
        this.#keeper.checkpoint(() => {
          if (this.#state !== 'open') throw new ServiceError('the room has closed')
          return { mark: this.backlog.mark, covered: this.#cursor.id }
        }),
      )
      this.#schedule.checkpointEnded(true)
      this.backlog.checkpointed(mark)
      if (this.backlog.isFailing) this.appendFailed()
      // A later trim does what a failed one left.
      this.#trim(covered).catch(() => {})
    } catch (error) {
      this.#schedule.checkpointEnded(false)
      this.#report(error)
      if (this.#state === 'open') this.#context.events.emit('checkpointFailed', this.#room)
    } finally {
      this.#checkpointing = false
    }
  }

  async #trim(covered: JournalId | null): Promise<void> {
    if (covered === null || covered === this.#trimmed || this.#state !== 'open') return
    await this.#context.journal.trim(this.#room, covered)
    this.#trimmed = covered
  }

  #report(error: unknown): void {
    if (this.#state === 'closed' || error instanceof ServiceError) return
    if (error instanceof Refusal) this.#listener.superseded(error)
    else this.#context.events.emit('failed', this.#room, error)
  }
}
