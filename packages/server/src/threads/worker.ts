// A worker thread for large documents.
import { getHeapStatistics } from 'node:v8'
import { parentPort } from 'node:worker_threads'
import { type Request, TaskRunner } from '../document/workers/tasks.ts'

const runner = new TaskRunner(performance)

parentPort?.on('message', (request: Request) => {
  const reply = runner.run(request)
  const { total_physical_size: heap, external_memory: buffers } = getHeapStatistics()
  parentPort?.postMessage([reply, heap + buffers])
})
