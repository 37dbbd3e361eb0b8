import { isTombstone } from '../records/existence.ts'
import type { Sqlite } from './open.ts'
import type { Request } from './operations.ts'

/** Long enough for the rest of a room's deletion to follow, and for many deletions to share one scrub. */
const DELAY_MS = 1000

function erases([name, , bytes]: Request): boolean {
  if (name === 'writeSnapshot') return isTombstone(bytes as Uint8Array)
  return name === 'deleteVersion' || name === 'eraseVersionsBefore'
}

/** `secure_delete` zeroes erased content only in new copies of its pages. This puts them in place and empties the log. */
export class Scrubber {
  readonly #db: Sqlite
  #timer: NodeJS.Timeout | null = null

  constructor(db: Sqlite) {
    this.#db = db
  }

  after(requests: Request[]): void {
    if (requests.some(erases)) this.#timer ??= setTimeout(() => this.flush(), DELAY_MS)
  }

  flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = null
    try {
      this.#db.exec('PRAGMA wal_checkpoint(TRUNCATE)')
    } catch {
      // The disk is full or failing, which the next write reports. The log is overwritten as it is used again.
    }
  }
}
