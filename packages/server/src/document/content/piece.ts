import * as Y from 'yjs'
import { type Item, textOf } from '../yjs-internals.ts'

/** A part of an item. Yjs splits and merges items, so two states cut the same content in different places. */
export interface Piece {
  item: Item
  offset: number
  length: number
}

export function whole(item: Item): Piece {
  return { item, offset: 0, length: item.length }
}

/** Of a map entry's item, only the last value counts. */
export function entryValue(item: Item): Piece {
  return { item, offset: item.length - 1, length: 1 }
}

/** The id of the piece's first value, or of the one so many after it. */
export function idOf({ item, offset }: Piece, after = 0): Y.ID {
  return Y.createID(item.id.client, item.id.clock + offset + after)
}

export function textIn({ item, offset, length }: Piece): string | null {
  return textOf(item)?.slice(offset, offset + length) ?? null
}
