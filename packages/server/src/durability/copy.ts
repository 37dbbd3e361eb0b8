import type { GuardedDocument } from '../document/document.ts'
import type { Refusal } from '../errors.ts'
import type { Backlog } from './backlog.ts'
import type { SnapshotKeeper } from './keeper.ts'
import type { Schedule } from './schedule.ts'

/** What a replica tells its room, beside changes to the document. */
export interface CopyListener {
  /** More of the room's edits are stored. */
  stored(): void
  /** The backlog is to be sent at the next tick. */
  wantsFlush(): void
  signal(message: Uint8Array): void
  /** Another server has opened the room. */
  joined(): void
  /** At `askedAt` or later, this many servers followed the room, this one included. */
  counted(followers: number, askedAt: number): void
  /** The room has a newer generation. This replica must not be used again. */
  superseded(refusal: Refusal): void
}

/** A replica, as the part that follows the journal sees it. */
export interface Copy {
  readonly room: string
  readonly author: string
  readonly generation: number
  readonly state: 'opening' | 'open' | 'closed'
  readonly listener: CopyListener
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
