import { randomId, within } from '../clock.ts'
import type { Context } from '../context.ts'
import { type Contents, type DocumentListener, GuardedDocument } from '../document/document.ts'
import { Refusal, ServiceError } from '../errors.ts'
import type { LoadSource, RoomFacts } from '../events.ts'
import type { Subscription } from '../ports.ts'
import { totalBytes } from '../util/bytes.ts'
import { Coalesced } from '../util/coalesced.ts'
import { askPeers } from './ask-peers.ts'
import { Backlog, type BacklogOwner, type Batch } from './backlog.ts'
import { encodeEntry, News } from './entry-format.ts'
import { Following, type FollowingOwner } from './following.ts'
import { encodeHandover, type Handover } from './handover-format.ts'
import { SnapshotKeeper } from './keeper.ts'
import type { StoreListener } from './listener.ts'
import { NewerFormatError } from './newer-format.ts'
import { Schedule } from './schedule.ts'

/** How long a client waits for the stores to confirm that a room in memory is current. */
const REFRESH_MS = 1000

export interface ReplicaListener<Sender> extends DocumentListener<Sender>, StoreListener {}

/** One server's copy of a room's document, from its opening to its closing, and when it is stored. */
export class Replica<Sender> implements FollowingOwner, BacklogOwner {
  readonly room: string
  readonly author: string
  readonly listener: StoreListener
  readonly document: GuardedDocument<Sender>
  readonly backlog: Backlog
  readonly keeper: SnapshotKeeper
  readonly schedule: Schedule
  state: FollowingOwner['state'] = 'opening'
  readonly #context: Context
  readonly #following: Following
  readonly #compare = new Coalesced(() => this.#mergeSnapshot())
  #subscription: Subscription | null = null
  #checkpointing = false
  #registered = false

  constructor(context: Context, room: string, listener: ReplicaListener<Sender>) {
    this.room = room
    this.author = randomId(context.clock)
    this.listener = listener
    this.document = new GuardedDocument(context.limits, context.clock, listener)
    this.backlog = new Backlog(context, this)
    this.keeper = new SnapshotKeeper(context, room, this.document)
    this.schedule = new Schedule(context)
    this.#context = context
    this.#following = new Following(context, this)
  }

  get generation(): number {
    return this.keeper.generation ?? 0
  }

  get exists(): boolean {
    return this.keeper.exists
  }

  get facts(): RoomFacts {
    const { createdAt, updatedAt } = this.keeper
    return { room: this.room, generation: this.generation, sizeBytes: this.document.sizeBytes, createdAt, updatedAt }
  }

  /** Whether it can leave memory: the snapshot holds everything, and the other holders have been told. */
  get isSettled(): boolean {
    return !this.keeper.changed && this.backlog.isDelivered && !this.#checkpointing
  }

  /** Loads the whole room, or throws. */
  async open(fromPeers: boolean): Promise<LoadSource> {
    const { journal } = this.#context
    this.#subscription = journal.follow(this.room, this.#following)
    const [answer] = await Promise.all([
      fromPeers && journal.shared ? askPeers(this.#context, this.room) : ('nobody' as const),
      this.#subscription.ready.catch(() => {}),
    ])
    if (typeof answer === 'string') await this.#load(answer === 'silent')
    else this.#takeOver(answer)
    if (this.state === 'closed') throw new Refusal('restarting', 'the room was closed while it loaded')
    this.state = 'open'
    if (journal.shared) this.backlog.announce(News.joined)
    if (this.#following.cursor.id !== null) this.#register()
    this.#following.maintain()
    return typeof answer === 'string' ? 'store' : 'peer'
  }

  /** Takes a client's edit. @throws Refusal or MalformedError */
  accept(update: Uint8Array, sender: Sender): void {
    const { kept, refusal } = this.document.accept(update, sender)
    if (kept.length > 0) {
      this.noteChange(totalBytes(kept))
      this.backlog.add(kept)
      this.#context.events.emit('edited', this.room)
    }
    if (refusal) throw refusal
  }

  /** Stores initial content if the room never existed, and tells whether it did. */
  async create(contents: Contents): Promise<boolean> {
    try {
      return await this.keeper.create(contents)
    } catch (error) {
      this.report(error)
      throw error
    } finally {
      // A write that failed may have been applied, and whoever wrote first may not live to tell of it.
      if (this.#context.journal.shared) this.backlog.announce(News.snapshot)
    }
  }

  /**
   * Merges a newer snapshot, and with `journalToo` newer entries, by requests that begin now.
   * While a store is down or slow, the room goes on as it is. Tells whether any store answered.
   */
  async refresh(journalToo: boolean): Promise<boolean> {
    if (!this.#context.journal.shared) return true
    let answered = false
    const work = [this.compareSnapshot(), journalToo ? this.#following.catchUp() : false]
    const noted = work.map(async (done) => {
      if (await done) answered = true
    })
    await within<unknown>(this.#context.clock, REFRESH_MS, Promise.all(noted), () => null)
    return answered
  }

  handOver(): Uint8Array {
    const place = { cursor: this.#following.cursor.id, unseen: this.backlog.unseen }
    return encodeHandover({ ...this.keeper.standing, ...this.document.contents(), ...place })
  }

  checkpointSoon(): void {
    if (this.keeper.changed) this.schedule.hurry()
  }

  /** Starts whatever is due. */
  maintain(now: number): void {
    this.document.maintain()
    this.#following.maintain()
    if (this.#context.journal.shared && this.schedule.takeCheck(now)) {
      if (this.schedule.takeComparison(now)) void this.compareSnapshot()
      void this.#following.check(now)
    }
    if (this.keeper.changed && !this.#checkpointing && this.schedule.takeCheckpoint(now)) void this.#checkpoint()
  }

  close(): void {
    const { journal, peers } = this.#context
    const wasOpen = this.state === 'open'
    const covered = this.#following.cursor.id
    this.state = 'closed'
    this.#subscription?.stop()
    this.#subscription = null
    this.backlog.close()
    if (!wasOpen) return
    if (this.#registered) peers.deregister(this.room)
    // If this fails, a sweep does it.
    if (this.isSettled && covered !== null) journal.release(this.room, covered).catch(() => {})
  }

  // BacklogOwner

  async append({ number, news, updates }: Batch): Promise<void> {
    const { journal, clock } = this.#context
    const askedAt = clock.now()
    const payload = encodeEntry({ generation: this.generation, author: this.author, number, news, updates })
    const { followers } = await journal.append(this.room, payload)
    this.#register()
    this.listener.counted(followers, askedAt)
  }

  echoMissing(): void {
    this.#following.interrupted()
  }

  // FollowingOwner

  journalFailed(): void {
    if (this.exists) this.#register()
    if (this.backlog.hasUnsaved) this.checkpointSoon()
  }

  noteChange(bytes: number): void {
    this.keeper.noteChange()
    this.schedule.noteChange(bytes)
  }

  async compareSnapshot(): Promise<boolean> {
    try {
      await this.#compare.run()
      return true
    } catch (error) {
      this.schedule.compareSoon()
      this.report(error)
      return false
    }
  }

  report(error: unknown): void {
    if (this.state === 'closed' || error instanceof ServiceError) return
    if (error instanceof Refusal) this.listener.superseded(error)
    else this.#context.events.emit('failed', this.room, error)
    // Staying open would hide the newer server's edits. The clients retry, and send again what was not saved.
    if (error instanceof NewerFormatError) this.listener.superseded(new Refusal('unavailable', error.message))
  }

  /**
   * Waits until the journal has an entry, or until there is something to hand over without one. A holder that died
   * with an empty journal would look like a flush, and keep the room shut for as long as its lease lasts.
   */
  #register(): void {
    if (this.#registered || this.state !== 'open' || !this.#context.journal.shared) return
    this.#registered = true
    this.#context.peers.register(this.room)
  }

  async #load(aHolderIsSilent: boolean): Promise<void> {
    const { entries } = await this.#following.readStores()
    // A held room's journal is never empty, so it was lost, and the holder's memory may be the only copy.
    if (aHolderIsSilent && entries.length === 0) throw new ServiceError('the server that holds the room is silent')
    this.#following.cursor.restart(entries)
  }

  #takeOver(handover: Handover): void {
    this.document.mergeContents(handover)
    this.keeper.adopt(handover)
    this.backlog.add(handover.unseen)
    this.#following.cursor.id = handover.cursor
    this.#following.behind = true
    this.schedule.watchClosely()
  }

  async #mergeSnapshot(): Promise<void> {
    // What was news here may never have gone through the journal, and so be news to the other holders too.
    if (await this.keeper.compare()) this.backlog.announce(News.snapshot)
  }

  async #checkpoint(): Promise<void> {
    this.#checkpointing = true
    try {
      const { mark, covered } = await this.#context.checkpointSlot(() =>
        this.keeper.checkpoint(() => {
          if (this.state !== 'open') throw new ServiceError('the room has closed')
          return { mark: this.backlog.mark, covered: this.#following.cursor.id }
        }),
      )
      this.schedule.checkpointEnded(true)
      this.backlog.checkpointed(mark)
      if (this.backlog.isFailing) this.journalFailed()
      // A later trim does what a failed one left.
      this.#following.trim(covered).catch(() => {})
    } catch (error) {
      this.schedule.checkpointEnded(false)
      this.report(error)
      if (this.state === 'open') this.#context.events.emit('checkpointFailed', this.room)
    } finally {
      this.#checkpointing = false
    }
  }
}
