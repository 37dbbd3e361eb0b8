import type { Connection } from '../ports.ts'
import type { Packet } from './packet.ts'

/** Bounds what waits to be sent to one connection. Its first sync, and one large message, do not count. */
export class Output {
  readonly #connection: Connection
  readonly #inParts: boolean
  #firstSyncBytes = 0
  #largestBytes = 0

  constructor(connection: Connection, inParts: boolean) {
    this.#connection = connection
    this.#inParts = inParts
  }

  /** False if the reader is too far behind, and then nothing is sent. */
  send(packets: readonly Packet[], limitBytes: number, isFirstSync: boolean): boolean {
    const { queuedBytes } = this.#connection
    if (queuedBytes > limitBytes + this.#firstSyncBytes + this.#largestBytes) return false
    if (queuedBytes === 0) this.#firstSyncBytes = this.#largestBytes = 0
    const outgoing = this.#inParts ? packets.map((packet) => packet.inParts) : packets
    for (const { bytes } of outgoing) {
      if (isFirstSync) this.#firstSyncBytes += bytes
      else if (bytes > this.#largestBytes) this.#largestBytes = bytes
    }
    this.#connection.send(outgoing)
    return true
  }
}
