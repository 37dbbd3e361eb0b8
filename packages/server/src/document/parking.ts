import { createHash } from 'node:crypto'
import * as Y from 'yjs'
import type { Remainder } from './integrate.ts'

const MAX_PER_SENDER = 500
const MAX_PER_ROOM = 2000

export interface Parked<Sender> extends Remainder {
  /** Null for what came from a store or a peer. */
  sender: Sender | null
}

export function digestOf(update: Uint8Array): string {
  return createHash('sha256').update(update).digest('base64')
}

/** Pieces of updates that came before what they follow. Each is kept once. */
export class Parking<Sender> {
  readonly #pieces = new Map<string, Parked<Sender>>()
  bytes = 0

  get updates(): Uint8Array[] {
    return Array.from(this.#pieces.values(), (piece) => piece.update)
  }

  has(update: Uint8Array): boolean {
    return this.#pieces.has(digestOf(update))
  }

  /** A sender may fill a quarter of `maxBytes`, and all senders half, so that edits in order still fit. */
  hasSpace(sender: Sender, update: Uint8Array, maxBytes: number): boolean {
    if (this.#pieces.size >= MAX_PER_ROOM || this.bytes + update.length > maxBytes / 2) return false
    let count = 1
    let bytes = update.length
    for (const piece of this.#pieces.values()) {
      if (piece.sender !== sender) continue
      count++
      bytes += piece.update.length
    }
    return count <= MAX_PER_SENDER && bytes <= maxBytes / 4
  }

  /** Tells whether the piece is new. */
  add(piece: Parked<Sender>): boolean {
    const digest = digestOf(piece.update)
    if (this.#pieces.has(digest)) return false
    this.#pieces.set(digest, piece)
    this.bytes += piece.update.length
    return true
  }

  /** Removes and gives a piece that `doc` now has something for. */
  takeReady(doc: Y.Doc): Parked<Sender> | null {
    for (const [digest, piece] of this.#pieces) {
      for (const [client, clock] of piece.waitsFor) {
        if (Y.getState(doc.store, client) <= clock) continue
        this.#pieces.delete(digest)
        this.bytes -= piece.update.length
        return piece
      }
    }
    return null
  }
}
