import { every, systemClock } from '../../clock.ts'
import type { Cancel, Peer } from '../../ports.ts'
import type { Service } from '../../util/service.ts'
import { callAborting } from '../deadline.ts'
import { patiently } from '../patience.ts'
import type { LeaseRow, Rows } from './rows.ts'

const DEADLINE_MS = 2000
/** Renewals in one lease's time. Several may fail before it lapses. */
const RENEWALS = 5

export interface LeaseParts {
  rows: Rows
  service: Service
  self: Peer
  leaseMs: number
  /** Called when a lease that had lapsed, or was lost, stands again. */
  regained(): void
}

/** Says that this server is alive. One row vouches for all of its rooms. */
export class Lease {
  readonly #parts: LeaseParts
  #stopRenewing: Cancel | null = null
  #renewing: Promise<void> | null = null
  #lapsed = false

  constructor(parts: LeaseParts) {
    this.#parts = parts
  }

  /** @throws StartError */
  async take(): Promise<void> {
    const { rows, leaseMs } = this.#parts
    await patiently('the DynamoDB table', (abortSignal) => rows.putLease(this.#row(), abortSignal))
    this.#stopRenewing = every(systemClock, leaseMs / RENEWALS, () => {
      this.#renewing ??= this.#renew().finally(() => {
        this.#renewing = null
      })
    })
  }

  /** If this fails, the lease lapses by itself. */
  async giveUp(): Promise<void> {
    const { rows, service, self } = this.#parts
    if (!this.#stopRenewing) return
    this.#stopRenewing()
    this.#stopRenewing = null
    await this.#renewing
    await callAborting(service, DEADLINE_MS, (abortSignal) => rows.deleteLease(self.id, abortSignal)).catch(() => {})
  }

  #row(): LeaseRow {
    const { self, leaseMs } = this.#parts
    return { server: self.id, address: self.address, until: systemClock.date() + leaseMs }
  }

  async #renew(): Promise<void> {
    const { rows, service, regained } = this.#parts
    try {
      this.#lapsed ||= !(await callAborting(service, DEADLINE_MS, (signal) => rows.extendLease(this.#row(), signal)))
      if (!this.#lapsed) return
      await callAborting(service, DEADLINE_MS, (signal) => rows.putLease(this.#row(), signal))
    } catch {
      // The service has logged it, and the next renewal tries again.
      return
    }
    this.#lapsed = false
    regained()
  }
}
