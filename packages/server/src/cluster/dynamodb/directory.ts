import { randomBytes } from 'node:crypto'
import { every, systemClock, within } from '../../clock.ts'
import type { Cancel, Peer } from '../../ports.ts'
import type { Service } from '../../util/service.ts'
import { callAborting } from '../deadline.ts'
import { Claims } from './claims.ts'
import { Lease } from './lease.ts'
import { type Claim, ROW_LIFE_MS, Rows } from './rows.ts'
import type { Table } from './table.ts'

const LEASE_MS = 15_000
const READ_MS = 1000
const WRITE_MS = 2000
/** How long a stopping server goes on removing its rows. Without its lease, those left mean nothing. */
const TIDY_MS = 1000
/** A lapsed server's rows are removed after this many leases' time: by then it knows, even if the clocks differ. */
const DEAD_AFTER_LEASES = 4
const MAX_CLEANUPS = 16

/** Which servers hold which rooms. A dead server's rows are removed by whoever meets them, or else expire. */
export class Directory {
  /** Made at the start, since addresses are reused. */
  readonly id: string = `${systemClock.date().toString(36)}-${randomBytes(8).toString('hex')}`
  readonly #rows: Rows
  readonly #service: Service
  readonly #leaseMs: number
  readonly #claims = new Claims((room, held) => this.#writeClaim(room, held))
  #lease: Lease | null = null
  #stopRefreshing: Cancel | null = null
  #serial = 0
  #cleanups = 0

  constructor(table: Table, service: Service, leaseMs: number = LEASE_MS) {
    this.#rows = new Rows(table)
    this.#service = service
    this.#leaseMs = leaseMs
  }

  /** @throws StartError */
  async join(address: string): Promise<void> {
    // Others may have removed this server's rows while it had no lease.
    const regained = (): void => this.#claims.rewriteAll()
    const self = { id: this.id, address }
    this.#lease = new Lease({ rows: this.#rows, service: this.#service, self, leaseMs: this.#leaseMs, regained })
    await this.#lease.take()
    this.#stopRefreshing = every(systemClock, ROW_LIFE_MS / 3, () => this.#claims.rewriteAll())
  }

  async leave(): Promise<void> {
    this.#stopRefreshing?.()
    await within(systemClock, TIDY_MS, this.#claims.settled(), () => {})
    this.#claims.stop()
    await this.#lease?.giveUp()
  }

  register(room: string): void {
    this.#claims.add(room)
  }

  deregister(room: string): void {
    this.#claims.remove(room)
  }

  /** @throws ServiceError */
  holders(room: string): Promise<Peer[]> {
    return callAborting(this.#service, READ_MS, async (abortSignal) => {
      const now = systemClock.date()
      const claims = (await this.#rows.claims(room, abortSignal)).filter(({ server }) => server !== this.id)
      const servers = claims.map(({ server }) => server)
      const leases = await this.#rows.leases(servers, abortSignal)
      const deadBefore = now - DEAD_AFTER_LEASES * this.#leaseMs
      for (const claim of claims) {
        if (!leases.some(({ server, until }) => server === claim.server && until > deadBefore)) void this.#clean(claim)
      }
      // DynamoDB drops expired rows days late, so the reader looks at the time itself.
      return leases.filter(({ until }) => until > now).map(({ server, address }) => ({ id: server, address }))
    })
  }

  #writeClaim(room: string, held: boolean): Promise<void> {
    const claim = { room, server: this.id, serial: ++this.#serial }
    return callAborting(this.#service, WRITE_MS, (abortSignal) =>
      held ? this.#rows.putClaim(claim, abortSignal) : this.#rows.deleteClaim(claim, abortSignal),
    )
  }

  /** What is skipped or fails here is left to the next reader. */
  async #clean(claim: Claim): Promise<void> {
    if (this.#cleanups >= MAX_CLEANUPS) return
    this.#cleanups++
    await this.#rows.deleteClaim(claim, AbortSignal.timeout(WRITE_MS)).catch(() => {})
    this.#cleanups--
  }
}
