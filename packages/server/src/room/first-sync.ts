import { Reader } from '@symphony/protocol'
import * as Y from 'yjs'
import type { GuardedDocument } from '../document/document.ts'
import { Packet } from './packet.ts'

/** A framed copy is kept this long after its last use: enough for a crowd that arrives together. */
const KEEP_MS = 2000

function checkStateVector(stateVector: Uint8Array): number {
  const reader = new Reader(stateVector)
  const clients = reader.count()
  for (let left = 2 * clients; left > 0; left--) reader.uint()
  reader.end()
  return clients
}

/** Answers a client's request for what it lacks. Those who have nothing share one answer. */
export class FirstSync {
  #whole: { state: Uint8Array; packet: Packet } | null = null
  #usedAt = 0

  /** @throws MalformedError */
  answer(document: Pick<GuardedDocument<unknown>, 'doc' | 'encode'>, stateVector: Uint8Array, now: number): Packet {
    if (checkStateVector(stateVector) > 0) {
      return Packet.of({ type: 'step2', update: Y.encodeStateAsUpdate(document.doc, stateVector) })
    }
    const state = document.encode()
    if (this.#whole?.state !== state) this.#whole = { state, packet: Packet.of({ type: 'step2', update: state }) }
    this.#usedAt = now
    return this.#whole.packet
  }

  expire(now: number): void {
    if (now - this.#usedAt > KEEP_MS) this.#whole = null
  }
}
