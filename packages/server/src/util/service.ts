import type { Logger } from 'pino'
import { systemClock, within } from '../clock.ts'
import { messageOf, ServiceError } from '../errors.ts'

/** An outage is over once calls have gone this long without a failure, so a flapping service logs no more than that. */
const QUIET_MS = 2000

/** Gives each call to a store a deadline, and logs an outage once, not once per call. */
export class Service {
  readonly #name: string
  readonly #logger: Logger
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
