// Writes an update without applying it, so it needs no typed roots and no search for an index.
import * as Y from 'yjs'
import { liveEntries, type SharedType } from './items.ts'
import { entryValue, idOf, type Piece, textIn, valuesOf, whole } from './piece.ts'
import { sequenceOf } from './sequence.ts'

/** A root's name, or the id of the item that holds a nested type. */
export type Parent = string | Y.ID

export interface Place {
  parent: Parent
  key: string | null
  /** These two must be neighbours, counting deleted items. */
  left: Y.ID | null
  right: Y.ID | null
}

type Content = Y.Item['content']

export class UpdateWriter {
  readonly #client: number
  readonly #items: Y.Item[] = []
  readonly #deleted = new Map<number, { clock: number; length: number }[]>()
  #clock = 0

  /** `client` must be new to the document. */
  constructor(client: number) {
    this.#client = client
  }

  /** Inserts copies of the pieces, with all that is inside them. */
  insert(pieces: Piece[], { parent, key, left, right }: Place): void {
    const nested: [SharedType, Y.ID][] = []
    let origin = left
    for (const content of joinedContents(pieces)) {
      const id = Y.createID(this.#client, this.#clock)
      // Yjs writes a root's name as a parent, though its declarations leave that out.
      const item = new Y.Item(id, null, origin, null, right, parent as Y.ID, key, content)
      this.#items.push(item)
      this.#clock += item.length
      origin = item.lastId
      if (content instanceof Y.ContentType) nested.push([content.type, id])
    }
    for (const [type, id] of nested) {
      const inside = { parent: id, key: null, left: null, right: null }
      this.insert(sequenceOf(type).items.map(whole), inside)
      for (const [name, item] of liveEntries(type)) this.insert([entryValue(item)], { ...inside, key: name })
    }
  }

  /** What is inside a shared type goes with it. */
  delete(piece: Piece): void {
    const { client, clock } = idOf(piece)
    const ranges = this.#deleted.get(client) ?? []
    ranges.push({ clock, length: piece.length })
    this.#deleted.set(client, ranges)
  }

  finish(): Uint8Array {
    const encoder = new Y.UpdateEncoderV1()
    const write = (...numbers: number[]): void => {
      for (const number of numbers) encoder.writeLen(number)
    }
    if (this.#items.length === 0) write(0)
    else write(1, this.#items.length, this.#client, 0)
    for (const item of this.#items) item.write(encoder, 0)
    write(this.#deleted.size)
    for (const [client, ranges] of this.#deleted) {
      const joined: typeof ranges = []
      for (const range of ranges.sort((a, b) => a.clock - b.clock)) {
        const last = joined.at(-1)
        if (last && last.clock + last.length === range.clock) last.length += range.length
        else joined.push({ ...range })
      }
      write(client, joined.length)
      for (const { clock, length } of joined) write(clock, length)
    }
    return encoder.toUint8Array()
  }
}

/** However many edits made a run of text or of values, its copy is one item. */
function joinedContents(pieces: Piece[]): Content[] {
  const contents: Content[] = []
  let run: string | unknown[] = ''
  const endRun = (): void => {
    if (run.length > 0) contents.push(typeof run === 'string' ? new Y.ContentString(run) : new Y.ContentAny(run))
    run = ''
  }
  for (const piece of pieces) {
    const text = textIn(piece)
    const values = valuesOf(piece.item)
    if (text !== null) {
      if (typeof run !== 'string') endRun()
      run += text
    } else if (values) {
      if (typeof run === 'string') {
        endRun()
        run = []
      }
      for (let at = 0; at < piece.length; at++) run.push(values[piece.offset + at])
    } else {
      endRun()
      contents.push(piece.item.content)
    }
  }
  endRun()
  return contents
}
