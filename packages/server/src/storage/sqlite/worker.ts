// The thread that owns the database, so that waiting for the disk never blocks a socket.
import { getHeapStatistics } from 'node:v8'
import { parentPort, workerData } from 'node:worker_threads'
import { MiB } from '../../limits.ts'
import { collectGarbage } from '../../support/garbage.ts'
import { isTombstone } from '../existence.ts'
import { openDatabase } from './open.ts'
import { batchRunner, type Request } from './operations.ts'

/** Long enough for the rest of a room's deletion to follow, and for many deletions to share one scrub. */
const SCRUB_DELAY_MS = 1000
/** This thread's heap is small, so collecting it costs little. */
const MAX_BUFFER_BYTES = 24 * MiB

const db = openDatabase(workerData as string)
const runBatch = batchRunner(db)
let scrubTimer: NodeJS.Timeout | null = null

function erases([name, , bytes]: Request): boolean {
  if (name === 'writeSnapshot') return isTombstone(bytes as Uint8Array)
  return name === 'deleteVersion' || name === 'eraseVersionsBefore'
}

/** Checkpoints the log after an erasure, since `secure_delete` zeroes only the new copies of pages. */
function scrub(): void {
  if (!scrubTimer) return
  clearTimeout(scrubTimer)
  scrubTimer = null
  try {
    db.exec('PRAGMA wal_checkpoint(TRUNCATE)')
  } catch {
    // The disk is full or failing, which the next write reports. The log is overwritten as it is used again.
  }
}

parentPort?.on('message', (requests: Request[] | 'close') => {
  if (requests !== 'close') {
    parentPort?.postMessage(runBatch(requests))
    if (getHeapStatistics().external_memory > MAX_BUFFER_BYTES) setImmediate(collectGarbage)
    if (requests.some(erases)) scrubTimer ??= setTimeout(scrub, SCRUB_DELAY_MS)
    return
  }
  scrub()
  db.close()
  parentPort?.close()
})
parentPort?.postMessage('open')
