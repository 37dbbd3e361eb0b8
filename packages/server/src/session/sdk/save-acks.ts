import type { Replica } from '../../persistence/replica.ts'
import type { Cancel } from '../../support/clock.ts'

/** Past this many, as while the stores are down, the newest wait stands for all further messages. */
const MAX_WAITS = 32

/** Tells a client how many of its edit messages are stored. */
export class SaveAcks {
  readonly #replica: Replica
  readonly #send: (count: number) => void
  /** Oldest first. */
  readonly #waits: Cancel[] = []
  #received = 0
  #saved = 0
  #sent = 0

  constructor(replica: Replica, send: (count: number) => void) {
    this.#replica = replica
    this.#send = send
  }

  /** Counts an edit message that the room has taken. One that changed nothing waits too: what it repeats may not be stored. */
  add(): void {
    const count = ++this.#received
    if (this.#waits.length === MAX_WAITS) this.#waits.pop()?.()
    this.#waits.push(this.#replica.whenStored(() => this.#stored(count)))
  }

  close(): void {
    for (const cancel of this.#waits.splice(0)) cancel()
  }

  /** Messages that were stored together get one answer. */
  #stored(count: number): void {
    this.#waits.shift()
    this.#saved = Math.max(this.#saved, count)
    queueMicrotask(() => {
      if (this.#saved > this.#sent) this.#send(this.#saved)
      this.#sent = this.#saved
    })
  }
}
