import type { Context } from '../context.ts'
import { LARGE_BYTES } from '../limits.ts'
import { Refusal } from '../support/errors.ts'
import type { Share } from './share.ts'

/** What a connection may hold without being counted. */
export const OWN_INPUT_BYTES: number = 2 * LARGE_BYTES
/** An upload that has taken this long gives way when others need its place. */
const SLOW_UPLOAD_MS = 10_000

export interface Uploader {
  readonly share: Share
  readonly isReceiving: boolean
  /** Closes the connection, and frees its buffers at once. */
  abort(refusal: Refusal): void
}

/** Bounds the input that connections hold, from its first byte until it is applied: for each user, and for the server. */
export class LargeInput {
  readonly #context: Context
  /** Oldest first. */
  readonly #held = new Map<Uploader, { bytes: number; share: Share; since: number }>()
  #bytes = 0

  constructor(context: Context) {
    this.#context = context
  }

  /** Notes all that the uploader holds now. One whose input grows past a bound is aborted, and sends it again later. */
  count(uploader: Uploader, bytes: number): void {
    const { memory, clock } = this.#context
    const before = this.#held.get(uploader)
    if (before) this.#add(before.share, -before.bytes)
    if (bytes <= OWN_INPUT_BYTES) {
      this.#held.delete(uploader)
      return
    }
    const { share } = uploader
    this.#held.set(uploader, { bytes, share, since: before?.since ?? clock.now() })
    this.#add(share, bytes)
    if (bytes <= (before?.bytes ?? 0)) return

    const userLimit = memory.oneMessageLimit
    // A connection may always hold the message that is being applied, and the next.
    if (share.inputBytes > Math.max(bytes, userLimit)) uploader.abort(tooMuchInput('user', userLimit))
    const serverLimit = memory.inputLimit
    const isOver = (): boolean => this.#bytes > Math.max(bytes, serverLimit)
    for (const [other, { since }] of this.#held) {
      if (!isOver() || clock.now() - since < SLOW_UPLOAD_MS) break
      if (other.isReceiving) other.abort(tooMuchInput('server', serverLimit))
    }
    if (isOver()) uploader.abort(tooMuchInput('server', serverLimit))
  }

  #add(share: Share, bytes: number): void {
    share.inputBytes += bytes
    this.#bytes += bytes
    this.#context.memory.transferBytes += bytes
  }
}

function tooMuchInput(whose: string, limit: number): Refusal {
  return new Refusal(
    'unavailable',
    `the ${whose} is past the limit of ${Math.floor(limit)} bytes of waiting input`,
    'input',
  )
}
