// All that room logic knows of the world. The embedded store, the cluster and the simulation each implement it.
import type { CloseCode } from '@symphony/protocol'
import type { Packet } from './room/packet.ts'

export type Cancel = () => void

export interface Clock {
  /** Milliseconds on a clock that never jumps. */
  now(): number
  /** Milliseconds since 1970. */
  date(): number
  /** From 0 up to 1. */
  random(): number
  /** With a delay of 0, runs once the input that is already waiting has been read. */
  after(delayMs: number, action: () => void): Cancel
}

/** A client, as a room sees it. Framing and liveness belong to the transport. */
export interface Connection {
  /** Sends the packets in order, in one write. */
  send(packets: readonly Packet[]): void
  readonly queuedBytes: number
  pause(): void
  resume(): void
  close(code: CloseCode, reason: string): void
}

/** What a transport tells of one client. */
export interface ConnectionListener {
  receive(message: Uint8Array): void
  /** The client may be gone, but its connection is kept for now. */
  silent(): void
  disconnected(): void
}

/** Opaque, and never used twice for one room, even by a store that lost its data. */
export type JournalId = string

export interface JournalEntry {
  id: JournalId
  /** The entry that was last when this one was appended; null if the journal was empty. */
  previous: JournalId | null
  payload: Uint8Array
}

/** Gets a room's news. Any of it may be lost or late. */
export interface Follower {
  entry(entry: JournalEntry): void
  signal(message: Uint8Array): void
  /** Entries may have been missed. */
  interrupted(): void
}

export interface Subscription {
  /** Settles once news flows. If it rejects, the subscription still starts when it can, with `interrupted`. */
  ready: Promise<void>
  stop(): void
}

/** Each room's recent edits, in order. A call that fails may still have taken effect. */
export interface Journal {
  /** Whether other servers use it too. If not, nothing can change behind a room's back and nothing is checked. */
  readonly shared: boolean
  /** Resolves once the entry is stored. Followers get it, the appender too. `followers` counts them. */
  append(room: string, payload: Uint8Array): Promise<{ followers: number }>
  /** The entries after `after`, or all of them for null. Gives null if `after` is not in the journal. */
  read(room: string, after: JournalId | null): Promise<JournalEntry[] | null>
  /** Tells the last id, and marks the journal as held. */
  check(room: string): Promise<{ head: JournalId | null; followers: number }>
  /** Drops what lies before `covered`, if that very id is there. */
  trim(room: string, covered: JournalId): Promise<void>
  /** Lets the journal go, at once or soon, if `covered` is still its last id. */
  release(room: string, covered: JournalId): Promise<void>
  /** A server follows a room at most once at a time. */
  follow(room: string, follower: Follower): Subscription
  /** Sends a message that is not stored to the room's followers, perhaps the sender too. */
  signal(room: string, message: Uint8Array): void
  /** Rooms whose journal was neither released nor held lately. */
  abandoned(): AsyncIterable<string>
}

export interface StoredSnapshot {
  /** Opaque; differs whenever the bytes do. */
  version: string
  bytes: Uint8Array
}

/** Each room's last checkpoint. A write that fails may still have taken effect. */
export interface Snapshots {
  /** Gives null only if the store is sure that there is none, and 'unchanged' if its version is `known`. */
  read(room: string, known: string | null): Promise<StoredSnapshot | 'unchanged' | null>
  /** Writes only if the stored version is `expected` (null: there is none). Gives the new version, else null. */
  write(room: string, bytes: Uint8Array, expected: string | null): Promise<string | null>
}

export interface Peer {
  id: string
  address: string
}

/** The other servers. */
export interface Peers {
  /** Those with a live lease that say they hold the room. */
  holders(room: string): Promise<Peer[]>
  /** The room as the peer hands it over, or null if it has not loaded it. Rejects if the peer is silent. */
  fetch(peer: Peer, room: string): Promise<Uint8Array | null>
  /** Both take effect in the background, in order. */
  register(room: string): void
  deregister(room: string): void
}

export interface Stores {
  journal: Journal
  snapshots: Snapshots
  peers: Peers
}
