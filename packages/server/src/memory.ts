import { LARGE_BYTES, type Limits, MiB } from './limits.ts'
import { OverloadError } from './support/errors.ts'

/** What the process takes with no room open. */
const BASE_BYTES = 100 * MiB
/** The rest of the limit is for garbage, and for copies on their way to a store or a worker. */
const USABLE_SHARE = 0.65
/** Estimates miss what the allocator keeps. Past this much of the limit in fact, large documents are taken one at a time. */
const RESIDENT_SHARE = 0.7
const MIN_BUDGET_BYTES = 48 * MiB
/** Rooms and connections may take this much of the budget. Small ones still fit once large ones no longer do. */
const LARGE_ROOMS_SHARE = 0.5
const ROOMS_SHARE = 0.6
const TRANSFER_SHARE = 1 / 6
const MAX_TRANSFER_MESSAGES = 16

/** Divides the memory limit. Rooms' bytes and transfers are counted as they come, and live documents get what is left. */
export class Memory {
  readonly budgetBytes: number
  readonly residentLimit: number
  /** The most that each kind of transfer may hold: sockets' input, requests' bodies, and unsent output. */
  readonly transferLimit: number
  /** Enough input for the largest message, and a little behind it. */
  readonly oneMessageLimit: number
  /** Rooms' encoded documents, and a fixed amount for each room and connection. */
  roomBytes = 0
  transferBytes = 0
  /** Rooms' encoded states. Sending one costs no memory for as long as its room keeps it. */
  readonly states: WeakSet<Uint8Array> = new WeakSet()
  /** Unloads empty rooms until `isEnough` says so. */
  reclaim: (isEnough: () => boolean) => void = () => {}
  /** Whether the process was past `residentLimit` when it was last looked at. */
  isShort = false
  readonly #limitBytes: number

  constructor({ memoryBytes, messageBytes }: Limits) {
    this.#limitBytes = memoryBytes
    this.oneMessageLimit = messageBytes + MiB
    this.budgetBytes = Math.max(MIN_BUDGET_BYTES, USABLE_SHARE * memoryBytes - BASE_BYTES)
    this.residentLimit = RESIDENT_SHARE * memoryBytes
    const share = Math.min(MAX_TRANSFER_MESSAGES * messageBytes, TRANSFER_SHARE * this.budgetBytes)
    this.transferLimit = Math.max(this.oneMessageLimit, share)
  }

  get inputLimit(): number {
    return this.isShort ? this.oneMessageLimit : this.transferLimit
  }

  /** What live documents may take now. */
  get documentBudget(): number {
    return this.budgetBytes - this.roomBytes - this.transferBytes
  }

  /** Makes sure that rooms may grow by this much. @throws OverloadError */
  checkRoomsFit(bytes: number): void {
    const limit = this.budgetBytes * (bytes > LARGE_BYTES ? LARGE_ROOMS_SHARE : ROOMS_SHARE)
    if (this.roomBytes + bytes > limit) this.#demand(() => this.roomBytes + bytes <= limit)
  }

  /** Makes sure that a document of this weight fits, once all others are dropped. @throws OverloadError */
  checkDocumentFits(weight: number): void {
    this.#demand(() => weight <= this.documentBudget)
  }

  exhausted(): OverloadError {
    const limit = Math.floor(this.#limitBytes / MiB)
    return new OverloadError('memory', `the server is at its memory limit of ${limit} MiB`)
  }

  #demand(isEnough: () => boolean): void {
    if (!isEnough()) this.reclaim(isEnough)
    if (!isEnough()) throw this.exhausted()
  }
}
