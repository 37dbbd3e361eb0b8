import type * as Y from 'yjs'
import type { Span } from '../shared/yjs-internals.ts'

interface Copy {
  of: Span
  /** Where the copy's clocks begin. */
  id: Y.ID
  /** The number of the history's latest step when it was made. Later steps know only the copy. */
  step: number
}

/** Yjs cannot revive what was deleted, so undo inserts a copy. This leads earlier steps from the original to it. */
export class Copies {
  /** By the original's client, in the order of its clocks. */
  readonly #byClient = new Map<number, Copy[]>()

  add(of: Span, id: Y.ID, step: number): void {
    const copies = this.#byClient.get(of.client) ?? []
    this.#byClient.set(of.client, copies)
    copies.splice(firstEndingAfter(copies, of.clock), 0, { of, id, step })
  }

  /** The clocks that stand for these today. */
  follow(original: Span): Span[] {
    const [open, found]: [Span[], Span[]] = [[original], []]
    for (let span = open.pop(); span; span = open.pop()) {
      const { client, clock } = span
      const copies = this.#byClient.get(client) ?? []
      const copy = copies[firstEndingAfter(copies, clock)]
      const offset = copy ? clock - copy.of.clock : Number.NEGATIVE_INFINITY
      const isCopied = copy && offset >= 0
      const length = Math.min(span.length, isCopied ? copy.of.length - offset : -offset)
      if (length < span.length) open.push({ client, clock: clock + length, length: span.length - length })
      if (isCopied) open.push({ client: copy.id.client, clock: copy.id.clock + offset, length })
      else found.push({ client, clock, length })
    }
    return found
  }

  /** Forgets the copies that no step from this one on can need. */
  forgetBefore(step: number): void {
    for (const [client, copies] of this.#byClient) {
      const kept = copies.filter((copy) => copy.step >= step)
      if (kept.length > 0) this.#byClient.set(client, kept)
      else this.#byClient.delete(client)
    }
  }
}

function firstEndingAfter(copies: Copy[], clock: number): number {
  let [low, high] = [0, copies.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    const { of } = copies[middle] as Copy
    if (of.clock + of.length <= clock) low = middle + 1
    else high = middle
  }
  return low
}
