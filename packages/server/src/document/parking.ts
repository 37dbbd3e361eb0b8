import { createHash } from 'node:crypto'
import * as Y from 'yjs'
import { totalBytes } from '../util/bytes.ts'
import type { Remainder } from './integrate.ts'

/** A piece counts once for each client that it waits for, since each is looked at after every edit. */
const MAX_PER_SENDER = 500
const MAX_PER_ROOM = 2000

export interface Parked<Sender> extends Remainder {
  /** Null for what came from a store or a peer. */
  sender: Sender | null
}

export function digestOf(update: Uint8Array): string {
  return createHash('sha256').update(update).digest('base64')
}

function fits(pieces: readonly Remainder[], maxCount: number, maxBytes: number): boolean {
  const count = pieces.reduce((sum, { waitsFor }) => sum + waitsFor.size, 0)
  return count <= maxCount && totalBytes(pieces.map((piece) => piece.update)) <= maxBytes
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
  hasSpace(sender: Sender, piece: Remainder, maxBytes: number): boolean {
    const all = [...this.#pieces.values()]
    const own = all.filter((other) => other.sender === sender)
    return fits([piece, ...all], MAX_PER_ROOM, maxBytes / 2) && fits([piece, ...own], MAX_PER_SENDER, maxBytes / 4)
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
