import { addAbortSignal, type Readable } from 'node:stream'
import pLimit from 'p-limit'
import type { Logger } from 'pino'
import { MiB } from '../limits.ts'
import { systemClock, within } from './clock.ts'
import { messageOf, ServiceError } from './errors.ts'

/** An outage is over once calls have gone this long without a failure, so a flapping service logs no more than that. */
const QUIET_MS = 2000
/** A transfer that is slower than this has stalled. */
const SLOWEST_BYTES_PER_SECOND = 2 * MiB

/** Answers are read into memory before their rooms count them. */
const LARGE_BODY_BYTES = MiB
const LARGE_BODIES_AT_ONCE = 4

export function transferMs(bytes: number): number {
  return Math.floor((1000 * bytes) / SLOWEST_BYTES_PER_SECOND)
}

/** Gives each call to a store a deadline, and logs an outage once, not once per call. */
export class Service {
  readonly #name: string
  readonly #logger: Logger
  readonly #largeBodies = pLimit(LARGE_BODIES_AT_ONCE)
  #failedAt: number | null = null

  constructor(name: string, logger: Logger) {
    this.#name = name
    this.#logger = logger
  }

  /** @throws ServiceError */
  async call<T>(deadlineMs: number, work: () => Promise<T>): Promise<T> {
    try {
      const result = await within(systemClock, deadlineMs, work(), () => {
        throw new Error(`no answer within ${deadlineMs} ms`)
      })
      this.answered()
      return result
    } catch (error) {
      throw this.failed(error)
    }
  }

  /** Also aborts the request on failure, so that a hung service collects no sockets. @throws ServiceError */
  async callAborting<T>(deadlineMs: number, work: (abortSignal: AbortSignal) => Promise<T>): Promise<T> {
    const controller = new AbortController()
    try {
      return await this.call(deadlineMs, () => work(controller.signal))
    } catch (error) {
      controller.abort()
      throw error
    }
  }

  /** Reads a response of a stated length, in `baseMs` plus the time that its size needs. @throws ServiceError */
  readBody(baseMs: number, body: Readable, length: number): Promise<Uint8Array> {
    const read = (): Promise<Uint8Array> =>
      this.callAborting(baseMs + transferMs(length), async (abortSignal) => {
        const bytes = Buffer.concat(await addAbortSignal(abortSignal, body).toArray())
        if (bytes.length !== length) throw new Error(`the answer has ${bytes.length} of ${length} bytes`)
        return bytes
      })
    // An error while it waits its turn is thrown by the read.
    body.on('error', () => {})
    return length > LARGE_BODY_BYTES ? this.#largeBodies(read) : read()
  }

  failed(cause: unknown): ServiceError {
    const reason = messageOf(cause)
    if (this.#failedAt === null) this.#logger.error({ service: this.#name, reason }, 'service is failing')
    this.#failedAt = systemClock.now()
    return new ServiceError(`${this.#name} is failing: ${reason}`, { cause })
  }

  closed(): ServiceError {
    return new ServiceError(`${this.#name} is closed`)
  }

  answered(): void {
    if (this.#failedAt === null || systemClock.now() - this.#failedAt < QUIET_MS) return
    this.#failedAt = null
    this.#logger.info({ service: this.#name }, 'service has recovered')
  }
}
