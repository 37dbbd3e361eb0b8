import type { Refusal } from '../errors.ts'

/** What a replica tells its room of the stores and the other servers. */
export interface StoreListener {
  /** More of the room's edits are stored. */
  stored(): void
  /** The backlog is to be sent at the next tick. */
  wantsFlush(): void
  signal(message: Uint8Array): void
  /** Another server has opened the room. */
  joined(): void
  /** At `askedAt` or later, this many servers followed the room, this one included. */
  counted(followers: number, askedAt: number): void
  /** The room has a newer generation or format. This replica must not be used again. */
  superseded(refusal: Refusal): void
}
