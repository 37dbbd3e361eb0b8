// The threads that tasks run on: the main one, and workers.
import { MiB } from '../../limits.ts'
import type { Clock } from '../../support/clock.ts'
import { type Reply, type Request, TaskRunner } from './tasks.ts'

/** What a worker takes with no document. */
export const WORKER_BYTES: number = 24 * MiB

/** A worker thread, which answers its requests in order. */
export interface WorkerPort {
  /** The worker is ended if the request takes more than `cpuMs` of processor time. */
  post(request: Request, cpuMs: number): void
  stop(): void
}

export interface WorkerListener {
  /** `usedBytes` is the memory that the worker has now. */
  replied(reply: Reply, usedBytes: number): void
  /** Called once, with null after `stop`. */
  exited(reason: string | null): void
}

/** What the machine gives the server. The simulation has a stand-in, whose workers run inline. */
export interface Platform {
  startWorker(heapBytes: number, listener: WorkerListener): WorkerPort
  /** The memory that the process really has. */
  residentBytes(): number
  /** Collects the main thread's garbage, if its buffers have grown enough for that to help. */
  freeBuffers(): void
  cores: number
  /** The most that the main thread's heap can hold. */
  heapBytes: number
  /** The heaviest job for the main thread, and for the worker that documents share. */
  mainWeight: number
  sharedWeight: number
}

/** Where a job runs: on the main thread, in the worker that documents share, or in a worker of its own. */
export const Tier = { main: 0, shared: 1, own: 2 } as const
export type Tier = (typeof Tier)[keyof typeof Tier]

/** A request gets 'died' if its worker ended while running it, and 'skipped' if that was before its turn. */
export type Answer = Reply | 'died' | 'skipped'

export interface Thread {
  readonly tier: Tier
  /** Of its live documents and running jobs. */
  weight: number
  call(request: Request, cpuMs: number): Answer | Promise<Answer>
}

/** How long tasks may hold the main thread before sockets are read again. */
const SLICE_MS = 10

export class MainThread implements Thread {
  readonly tier: Tier = Tier.main
  weight = 0
  readonly #clock: Clock
  readonly #runner: TaskRunner
  #usedMs = 0
  #nextSlice: Promise<void> | null = null

  constructor(clock: Clock) {
    this.#clock = clock
    this.#runner = new TaskRunner(clock)
  }

  /** Null while this slice has time left. */
  get nextSlice(): Promise<void> | null {
    if (this.#usedMs < SLICE_MS) return null
    this.#nextSlice ??= new Promise((resolve) =>
      this.#clock.after(0, () => {
        this.#usedMs = 0
        this.#nextSlice = null
        resolve()
      }),
    )
    return this.#nextSlice
  }

  call(request: Request): Reply {
    const start = this.#clock.now()
    const reply = this.#runner.run(request)
    this.#usedMs += this.#clock.now() - start
    return reply
  }
}

export class WorkerThread implements Thread {
  readonly tier: Tier
  weight = 0
  /** It takes no more jobs, and its memory will soon be free. */
  isLeaving = false
  readonly #port: WorkerPort
  readonly #calls: Array<(answer: Answer) => void> = []
  #usedBytes = 0

  constructor(platform: Platform, tier: Tier, heapBytes: number, exited: (reason: string | null) => void) {
    this.tier = tier
    this.#port = platform.startWorker(heapBytes, {
      replied: (reply, usedBytes) => {
        this.#usedBytes = usedBytes
        this.#calls.shift()?.(reply)
      },
      exited: (reason) => {
        this.isLeaving = true
        exited(reason)
        for (const [at, answer] of this.#calls.splice(0).entries()) answer(at === 0 ? 'died' : 'skipped')
      },
    })
  }

  /** By the estimate, or by what the worker last said if that is more. */
  get bytes(): number {
    return Math.max(WORKER_BYTES + this.weight, this.#usedBytes)
  }

  get isIdle(): boolean {
    return this.#calls.length === 0
  }

  call(request: Request, cpuMs: number): Promise<Answer> {
    return new Promise((resolve) => {
      this.#calls.push(resolve)
      this.#port.post(request, cpuMs)
    })
  }

  stop(): void {
    this.isLeaving = true
    this.#port.stop()
  }
}
