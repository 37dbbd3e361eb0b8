// What a dashboard reads from the catalog. All times are milliseconds since 1970.
import type { CatalogRoom } from '../records.ts'

export type Span = 'hour' | 'day'

export interface Totals {
  connections: number
  /** Rooms that have a connection, stored or not. */
  activeRooms: number
  storedRooms: number
  editsPerSecond: number
  storedBytes: number
  /** The 99th percentile of the time to saved on the worst server; null if nothing was saved lately. */
  savedMs: number | null
}

/** One that is gone has no load: its figures are 0. */
export interface ServerView {
  id: string
  address: string
  state: 'live' | 'draining' | 'gone'
  startedAt: number
  seenAt: number
  connections: number
  /** Rooms in memory. */
  rooms: number
  editsPerSecond: number
  /** In cores. */
  cpu: number
  memoryBytes: number
}

export interface RoomView extends CatalogRoom {
  /** The servers that have the room in memory, by id. */
  holders: Array<{ server: string; connections: number }>
}

export interface Pulse {
  at: number
  totals: Totals
  /** Those that are gone come last. */
  servers: ServerView[]
  /** The 20 rooms with most connections. */
  active: RoomView[]
  /** Rooms whose row or holds changed in the last 5 s. One that is not stored has `createdAt` and `updatedAt` 0. */
  changed: RoomView[]
  /** Rooms deleted in that time. */
  removed: string[]
  /** More changed than are listed. */
  overflow: boolean
}

export interface RoomSearch {
  /** Part of a name, in any case. It is never a pattern. */
  search: string
  /** Rooms that are equal come in the order of their names, which `descending` reverses too. */
  sort: 'id' | 'connections' | 'sizeBytes' | 'createdAt' | 'updatedAt'
  descending: boolean
  offset: number
  limit: number
}

/** Every method rejects while the store is down. */
export interface CatalogView {
  /** One query, whose cost does not grow with the number of stored rooms. */
  pulse(): Promise<Pulse>
  /** Oldest first. A step in which no server ran has no point. */
  history(span: Span): Promise<{ stepMs: number; points: Array<Totals & { at: number }> }>
  search(query: RoomSearch): Promise<{ rooms: CatalogRoom[]; total: number }>
  /** Also finds a room that is held and not yet stored, whose `createdAt` and `updatedAt` are 0. */
  room(id: string): Promise<RoomView | null>
  /** A point for each change, oldest first. Each holds until the next. */
  roomHistory(id: string, span: Span): Promise<Array<{ at: number; connections: number; sizeBytes: number }>>
}
