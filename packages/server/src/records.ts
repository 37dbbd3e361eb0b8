// The stores that the HTTP API and access checks use. Editing needs none of them.
// Every method that gives a promise rejects with a ServiceError while its store is down.
import { MAX_TOKEN_SECONDS } from '@symphony/protocol'
import type { CatalogView } from './catalog/view.ts'

export interface Page<Item> {
  items: Item[]
  /** Opaque; null on the last page. A page may be short, or empty, without being the last. */
  nextCursor: string | null
}

export interface PageQuery {
  prefix: string
  /** A cursor that this store never gave is refused with a `MalformedError`. */
  cursor: string | null
  limit: number
}

/** Lists rooms from the journal and the snapshots themselves. */
export interface Inventory {
  /** Each room that exists throughout the listing comes exactly once. Deleted rooms, and those only joined, never do. */
  list(query: PageQuery): Promise<Page<string>>
}

export function isVersionId(id: string): boolean {
  return /^[a-z0-9]{1,32}$/.test(id)
}

export interface VersionInfo {
  /** One that `isVersionId` accepts. Later versions sort after earlier ones. */
  id: string
  /** A user's text, of up to 200 UTF-16 units. */
  name: string
  /** Milliseconds since 1970. */
  createdAt: number
  sizeBytes: number
}

/** One life of a room. */
export interface Life {
  room: string
  generation: number
}

/** Kept states of rooms. Each belongs to one generation, and no other sees it. */
export interface Versions {
  write(life: Life, info: VersionInfo, bytes: Uint8Array): Promise<void>
  /** Newest first. */
  list(life: Life, query: Omit<PageQuery, 'prefix'>): Promise<Page<VersionInfo>>
  read(life: Life, id: string): Promise<{ info: VersionInfo; bytes: Uint8Array } | null>
  /** Tells whether it was there. */
  delete(life: Life, id: string): Promise<boolean>
  /** Erases the versions of all of the room's generations before this one. */
  eraseBefore(life: Life): Promise<void>
}

export interface Revocation {
  user: string
  /** Null for every room and the API. */
  room: string | null
  /** Milliseconds since 1970. */
  at: number
}

/** No token that a revocation refuses outlives this. */
export const REVOCATION_LIFE_MS: number = (MAX_TOKEN_SECONDS + 300) * 1000

export interface Revocations {
  /** Resolves once it is stored and `revokedAt` shows it here. Every other server shows it within a second or so. */
  add(revocation: Revocation): Promise<void>
  /** From memory, loaded before the server starts: when the user was last revoked, everywhere or in this room. */
  revokedAt(user: string, room: string | null): number | null
}

export interface CatalogRoom {
  id: string
  connections: number
  sizeBytes: number
  /** Milliseconds since 1970. */
  createdAt: number
  updatedAt: number
}

/** A newer generation replaces a row, and an older one is ignored. Within one, a later `updatedAt` wins. */
export interface RoomRecord extends Life, Omit<CatalogRoom, 'id' | 'connections'> {
  /** A tombstone, which is not listed. A record of the same generation that is not one replaces it, never the reverse. */
  deleted: boolean
}

/** How a server is doing, over its last few seconds. */
export interface Vitals {
  address: string
  /** Milliseconds since 1970. */
  startedAt: number
  draining: boolean
  editsPerSecond: number
  /** The 99th percentile of the time to saved; null if nothing was saved. */
  savedMs: number | null
  /** In cores. */
  cpu: number
  memoryBytes: number
}

/** What one server has to tell since its last report. Writing it twice does no harm. */
export interface Report {
  /** A server's connections count for 20 s after its last report, and not after one that is `leaving`. */
  server: { id: string; leaving: boolean; vitals?: Vitals }
  rooms: RoomRecord[]
  /** This server's connections to each room where that has changed; null once it no longer holds the room. */
  holds: Array<{ room: string; connections: number | null }>
}

/** Metadata for lists. It lags the stores, and nothing else depends on it. */
export interface Catalog {
  write(report: Report): Promise<void>
  /** In order of the names' UTF-8 bytes. */
  list(query: PageQuery): Promise<Page<CatalogRoom>>
  view: CatalogView
}

export interface Records {
  inventory: Inventory
  versions: Versions
  revocations: Revocations
  /** Null in a cluster without Postgres. */
  catalog: Catalog | null
}
