// The thread that owns the database, so that waiting for the disk never holds up a socket.
import { parentPort, workerData } from 'node:worker_threads'
import { openDatabase } from './open.ts'
import { batchRunner, type Request } from './operations.ts'
import { Scrubber } from './scrubber.ts'

const db = openDatabase(workerData as string)
const runBatch = batchRunner(db)
const scrubber = new Scrubber(db)

parentPort?.on('message', (requests: Request[] | 'close') => {
  if (requests !== 'close') {
    parentPort?.postMessage(runBatch(requests))
    scrubber.after(requests)
    return
  }
  scrubber.flush()
  db.close()
  parentPort?.close()
})
parentPort?.postMessage('open')
