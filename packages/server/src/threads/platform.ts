// Node's worker threads, as room logic sees them. A pool library does not fit: a live document must stay in one
// worker, and only ending a worker gives its memory back.
import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { getHeapStatistics, setFlagsFromString } from 'node:v8'
import { Worker } from 'node:worker_threads'
import type { Reply } from '../document/workers/tasks.ts'
import type { Platform, WorkerListener, WorkerPort } from '../document/workers/threads.ts'
import { MiB } from '../limits.ts'
import { messageOf } from '../support/errors.ts'
import { collectGarbage } from '../support/garbage.ts'

/** Building a document takes about 8 ms for each MiB of its weight, so these are 20 ms and a quarter of a second. */
const MAIN_WEIGHT = 2.5 * MiB
const SHARED_WEIGHT = 32 * MiB
const YOUNG_HEAP_MIB = 12
const WATCH_MS = 100
const GARBAGE_BYTES = 24 * MiB

/** The workers that have a request. Node 20 tells only the process's processor time, so they share it out. */
const busy = new Set<Worker>()

function processCpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function startWorker(heapBytes: number, listener: WorkerListener): WorkerPort {
  // Node 20 aborts the process if a worker ends while its code is being optimized in the background. This flag counts
  // for threads that start from now on.
  setFlagsFromString('--no-concurrent-recompilation')
  const file = createRequire(import.meta.url).resolve('#document-worker')
  const resourceLimits = { maxOldGenerationSizeMb: heapBytes / MiB, maxYoungGenerationSizeMb: YOUNG_HEAP_MIB }
  const worker = new Worker(file, { name: 'symphony-documents', execArgv: [], resourceLimits })
  /** The processor time that each request has left, oldest first. */
  const allowances: number[] = []
  let reason: string | null = 'it was ended from outside'
  let watchdog: NodeJS.Timeout | undefined
  let lastCpuMs = 0

  function end(why: string | null): void {
    reason = why
    void worker.terminate()
  }

  function watch(): void {
    const cpuMs = processCpuMs()
    // The main thread has its part too.
    const leftMs = (allowances[0] ?? 0) - (cpuMs - lastCpuMs) / (busy.size + 1)
    lastCpuMs = cpuMs
    allowances[0] = leftMs
    if (leftMs < 0) end('it is past its limit on processor time')
  }

  function rest(): void {
    busy.delete(worker)
    clearInterval(watchdog)
  }

  worker.on('message', ([reply, usedBytes]: [Reply, number]) => {
    allowances.shift()
    if (allowances.length === 0) rest()
    listener.replied(reply, usedBytes)
  })
  worker.on('error', (error) => end(messageOf(error)))
  worker.on('exit', () => {
    rest()
    listener.exited(reason)
  })

  return {
    post(request, cpuMs) {
      if (allowances.push(cpuMs) === 1) {
        busy.add(worker)
        lastCpuMs = processCpuMs()
        watchdog = setInterval(watch, WATCH_MS)
      }
      worker.postMessage(request)
    },
    stop: () => end(null),
  }
}

export function nodePlatform(): Platform {
  let leastBufferBytes = 0
  return {
    startWorker,
    residentBytes: process.memoryUsage.rss,
    freeBuffers(): void {
      const bufferBytes = (): number => getHeapStatistics().external_memory
      leastBufferBytes = Math.min(leastBufferBytes, bufferBytes())
      if (bufferBytes() < leastBufferBytes + GARBAGE_BYTES) return
      collectGarbage()
      leastBufferBytes = bufferBytes()
    },
    cores: availableParallelism(),
    heapBytes: getHeapStatistics().heap_size_limit,
    mainWeight: MAIN_WEIGHT,
    sharedWeight: SHARED_WEIGHT,
  }
}
