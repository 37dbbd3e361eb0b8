import * as Y from 'yjs'
import { digestOf } from './parking.ts'
import { walkUpdate } from './walk.ts'

type Span = [start: number, end: number]

/** Clock ranges by client. */
class Spans {
  readonly #byClient = new Map<number, Span[]>()

  add(client: number, clock: number, length: number): void {
    const spans = this.#byClient.get(client) ?? []
    this.#byClient.set(client, spans)
    const last = spans.at(-1)
    if (last?.[1] === clock) last[1] += length
    else spans.push([clock, clock + length])
  }

  /** Sorted, with those that touch joined. */
  of(client: number): Span[] {
    const joined: Span[] = []
    for (const [start, end] of (this.#byClient.get(client) ?? []).sort((a, b) => a[0] - b[0])) {
      const last = joined.at(-1)
      if (last && start <= last[1]) last[1] = Math.max(last[1], end)
      else joined.push([start, end])
    }
    return joined
  }
}

function coversDeletions(spans: Span[], structs: Array<Y.Item | Y.GC>): boolean {
  let at = 0
  return structs.every(({ deleted, id: { clock }, length }) => {
    if (!deleted) return true
    let span = spans[at]
    while (span && span[1] <= clock) span = spans[++at]
    return span !== undefined && span[0] <= clock && clock + length <= span[1]
  })
}

/**
 * Updates with all that a document holds and `stored` lacks; none if it lacks nothing. They may hold more.
 * Deletions are compared too, since they do not move a state vector.
 */
export function lacking(held: { doc: Y.Doc; parked: Uint8Array[] }, stored: readonly Uint8Array[]): Uint8Array[] {
  const content = new Spans()
  const deletions = new Spans()
  const visitor = { struct: content.add.bind(content), deletion: deletions.add.bind(deletions) }
  for (const update of stored) walkUpdate(update, visitor)

  const storedClocks = new Map<number, number>()
  let complete = true
  for (const [client, structs] of held.doc.store.clients) {
    const [first] = content.of(client)
    const clock = first?.[0] === 0 ? first[1] : 0
    storedClocks.set(client, clock)
    complete &&= clock >= Y.getState(held.doc.store, client) && coversDeletions(deletions.of(client), structs)
  }

  const digests = new Set(held.parked.length > 0 ? stored.map(digestOf) : [])
  const parked = held.parked.filter((update) => !digests.has(digestOf(update)))
  return complete ? parked : [Y.encodeStateAsUpdate(held.doc, Y.encodeStateVector(storedClocks)), ...parked]
}
