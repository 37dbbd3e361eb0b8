// The thread that owns the database, so that waiting for the disk never holds up a socket.
import { parentPort, workerData } from 'node:worker_threads'
import { openDatabase } from './open.ts'
import { batchRunner, type Request } from './operations.ts'

const db = openDatabase(workerData as string)
const runBatch = batchRunner(db)

parentPort?.on('message', (requests: Request[] | 'close') => {
  if (requests !== 'close') return parentPort?.postMessage(runBatch(requests))
  db.close()
  parentPort?.close()
})
parentPort?.postMessage('open')
