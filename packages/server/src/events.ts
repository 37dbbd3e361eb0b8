import type { EventEmitter } from 'node:events'
import type { Refusal } from './errors.ts'

export type LoadSource = 'peer' | 'store'

export interface RoomFacts {
  room: string
  generation: number
  sizeBytes: number
  /** Milliseconds since 1970. */
  createdAt: number
  updatedAt: number
}

/** What room logic reports. Logs, metrics and the like listen; none of them can hold up an edit. */
export type ServerEvents = EventEmitter<{
  loaded: [room: string, source: LoadSource, tookMs: number]
  unloaded: [room: string]
  /** A client of this server changed the room. */
  edited: [room: string]
  /** A batch of edits is stored, this long after its first one arrived. */
  saved: [tookMs: number]
  checkpointed: [facts: RoomFacts]
  /** This server deleted the room. `generation` is that of its next life. */
  deleted: [room: string, generation: number]
  /** A request met the tombstone of an earlier deletion, which may have been cut short. */
  foundDeleted: [room: string, generation: number]
  checkpointFailed: [room: string]
  caughtUp: [how: 'read' | 'reconcile']
  refused: [room: string, refusal: Refusal]
  disconnected: [closeCode: number]
  /** Something failed that no client is to blame for. */
  failed: [room: string | null, error: unknown]
}>
