import type { Stores } from './ports.ts'

/** Where a server keeps things: the embedded store, or a cluster's services. */
export interface Backend extends Stores {
  close(): Promise<void>
}
