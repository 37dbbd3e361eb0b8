import { backoffMs } from '../clock.ts'
import type { Context } from '../context.ts'
import { KiB, MiB } from '../limits.ts'
import type { Cancel } from '../ports.ts'
import { totalBytes } from '../util/bytes.ts'
import { type Entry, News } from './entry-format.ts'
import type { StoreListener } from './listener.ts'

/** Past either, the room's clients are read no further until the stores have caught up. */
const MAX_BYTES = 8 * MiB
const MAX_UPDATES = 20_000

const LARGE_BATCH_BYTES = 64 * KiB

const FIRST_RETRY_MS = 50
const LAST_RETRY_MS = 1000
/** How long an appended entry's echo may take before the journal is read instead. */
const ECHO_MS = 200

export interface Batch extends Pick<Entry, 'number' | 'news' | 'updates'> {
  /** While this batch is not stored, no mark above `after` is. A checkpoint at `through` or later covers it. */
  after: number
  through: number
  openedAt: number
  status: 'open' | 'waiting' | 'sending' | 'sent'
}

export interface BacklogOwner {
  append(batch: Batch): Promise<void>
  readonly listener: Pick<StoreListener, 'stored' | 'wantsFlush'>
  journalFailed(): void
  echoMissing(): void
}

/**
 * This server's own edits to one room, each kept until it has been seen in the journal. An append's reply is not
 * enough: a failover can drop a confirmed write, and only the entries before it show that the room still lives.
 */
export class Backlog {
  /** Counts additions. All that the room held at a mark is safe once `stored` has reached it. */
  mark = 0
  stored = 0
  bytes = 0
  readonly #context: Context
  readonly #owner: BacklogOwner
  #batches: Batch[] = []
  #updates = 0
  #numbered = 0
  #failures = 0
  #busy = false
  #closed = false
  #cancelRetry: Cancel | null = null
  #cancelEchoTimer: Cancel | null = null

  constructor(context: Context, owner: BacklogOwner) {
    this.#context = context
    this.#owner = owner
  }

  /** Whether the other holders lack nothing. That this server joined is no news once it has left. */
  get isDelivered(): boolean {
    return this.#batches.every(({ updates, news }) => updates.length === 0 && !(news & News.snapshot))
  }

  get hasUnsaved(): boolean {
    return this.stored < this.mark
  }

  get isFull(): boolean {
    return this.bytes > MAX_BYTES || this.#updates > MAX_UPDATES
  }

  get isFailing(): boolean {
    return this.#failures > 0
  }

  /** When the oldest edit that is not stored yet arrived. */
  get unsavedSince(): number | undefined {
    return this.#batches.find(({ updates, through }) => updates.length > 0 && through > this.stored)?.openedAt
  }

  get unseen(): Uint8Array[] {
    return this.#batches.flatMap((batch) => batch.updates)
  }

  /** Batches that the journal has confirmed. A read that begins now and does not show them has lost them. */
  get confirmed(): Batch[] {
    return this.#batches.filter((batch) => batch.status === 'sent')
  }

  add(updates: readonly Uint8Array[]): void {
    if (updates.length === 0) return
    const batch = this.#openBatch()
    batch.updates.push(...updates)
    batch.through = ++this.mark
    this.bytes += totalBytes(updates)
    this.#updates += updates.length
  }

  /** Adds what the journal lost. Edits that are still unsaved may build on it, so they wait for it. */
  restore(updates: readonly Uint8Array[]): void {
    if (updates.length === 0) return
    this.add(updates)
    this.#openBatch().after = this.stored
  }

  announce(news: number): void {
    this.#openBatch().news |= news
  }

  /** Appends the next batch. One is under way at a time, so a slow journal gets larger batches. */
  send(): void {
    if (this.#busy || this.#closed) return
    const batch = this.#nextToSend()
    if (!batch) return
    this.#busy = true
    batch.status = 'sending'
    this.#owner.append(batch).then(
      () => this.#appended(batch),
      () => this.#failed(batch),
    )
  }

  seen(number: number): void {
    this.#remove((batch) => batch.number === number)
    this.#advance(0)
  }

  resend(lost: readonly Batch[]): void {
    for (const batch of lost) if (batch.status === 'sent') batch.status = 'waiting'
    if (this.#nextToSend()) this.#owner.listener.wantsFlush()
  }

  /** A checkpoint holds everything up to `mark`. */
  checkpointed(mark: number): void {
    this.#advance(mark)
    if (!this.isFailing) return
    // So that an outage of any length needs no more memory, the other holders are sent to the snapshot instead.
    const covered = this.#remove((batch) => batch.updates.length > 0 && batch.through <= mark)
    if (covered.length > 0) this.announce(covered.reduce<number>((news, batch) => news | batch.news, News.snapshot))
  }

  close(): void {
    this.#closed = true
    this.#cancelRetry?.()
    this.#cancelEchoTimer?.()
  }

  #openBatch(): Batch {
    const last = this.#batches.at(-1)
    if (last?.status === 'open') return last
    const { mark } = this
    const openedAt = this.#context.clock.now()
    const number = ++this.#numbered
    const batch: Batch = { number, news: 0, updates: [], after: mark, through: mark, openedAt, status: 'open' }
    this.#batches.push(batch)
    this.#owner.listener.wantsFlush()
    return batch
  }

  #nextToSend(): Batch | undefined {
    return this.#batches.find(({ status }) => status === 'waiting' || status === 'open')
  }

  #appended(batch: Batch): void {
    this.#busy = false
    this.#failures = 0
    batch.status = 'sent'
    if (this.#closed) return
    if (this.#batches.includes(batch)) this.#awaitEcho(batch)
    // A journal's last entry is never trimmed and is looked at by every check, so a large one is not left last.
    if (totalBytes(batch.updates) > LARGE_BATCH_BYTES) this.announce(0)
    // What is waiting has sat out a tick already.
    this.send()
  }

  #failed(batch: Batch): void {
    batch.status = 'waiting'
    if (this.#closed) return
    const { clock } = this.#context
    const delayMs = backoffMs(clock, this.#failures++, FIRST_RETRY_MS, LAST_RETRY_MS)
    this.#cancelRetry = clock.after(delayMs, () => {
      this.#busy = false
      this.send()
    })
    this.#owner.journalFailed()
  }

  #awaitEcho(batch: Batch): void {
    this.#cancelEchoTimer ??= this.#context.clock.after(ECHO_MS, () => {
      this.#cancelEchoTimer = null
      if (this.#batches.includes(batch)) this.#owner.echoMissing()
      const next = this.confirmed.find((other) => other !== batch)
      if (next) this.#awaitEcho(next)
    })
  }

  #remove(isDone: (batch: Batch) => boolean): Batch[] {
    const done = this.#batches.filter(isDone)
    this.#batches = this.#batches.filter((batch) => !done.includes(batch))
    for (const batch of done) {
      this.bytes -= totalBytes(batch.updates)
      this.#updates -= batch.updates.length
      if (batch.through > this.stored) this.#report(batch)
    }
    return done
  }

  /** A later batch never vouches for an earlier one. */
  #advance(checkpointed: number): void {
    let stored = this.mark
    for (const batch of this.#batches) {
      if (batch.updates.length === 0 || batch.through <= this.stored) continue
      if (batch.through > checkpointed) stored = Math.min(stored, batch.after)
      else this.#report(batch)
    }
    stored = Math.max(stored, checkpointed)
    if (stored <= this.stored) return
    this.stored = stored
    this.#owner.listener.stored()
  }

  #report(batch: Batch): void {
    if (batch.updates.length > 0) this.#context.events.emit('saved', this.#context.clock.now() - batch.openedAt)
  }
}
