import * as Y from 'yjs'
import type { SharedType } from './items.ts'

/** A part of an item. Yjs splits and merges items, so two states cut the same content in different places. */
export interface Piece {
  item: Y.Item
  offset: number
  length: number
}

export function whole(item: Y.Item): Piece {
  return { item, offset: 0, length: item.length }
}

/** Of a map entry's item, only the last value counts. */
export function entryValue(item: Y.Item): Piece {
  return { item, offset: item.length - 1, length: 1 }
}

/** The id of the piece's first value, or of the one so many after it. */
export function idOf({ item, offset }: Piece, after = 0): Y.ID {
  return Y.createID(item.id.client, item.id.clock + offset + after)
}

export function typeIn({ item: { content } }: Piece): SharedType | null {
  return content instanceof Y.ContentType ? content.type : null
}

export function textIn({ item: { content }, offset, length }: Piece): string | null {
  return content instanceof Y.ContentString ? content.str.slice(offset, offset + length) : null
}

/** The plain values of a list or a map entry, the item's own array and not only the piece's part of it. */
export function valuesOf({ content }: Y.Item): unknown[] | null {
  return content instanceof Y.ContentAny || content instanceof Y.ContentJSON ? content.arr : null
}
