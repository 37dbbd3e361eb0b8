// Compares content whatever its ids are: what an undo or an earlier restore brought back is a copy with new ones.
import {
  encodeContent,
  encodeValue,
  type Item,
  liveEntries,
  plainValuesOf,
  type SharedType,
  textOf,
  typeOf,
} from '../yjs-internals.ts'
import { entryValue, type Piece, textIn, whole } from './piece.ts'
import { sequenceOf } from './sequence.ts'

export type End = 'start' | 'end'

/**
 * Takes the content that both lists have at one end off them, shortening their pieces in place.
 * @returns the last part of `ours` that was taken, if any
 */
export function trimCommon(ours: Piece[], theirs: Piece[], end: End): Piece | null {
  if (end === 'start') for (const pieces of [ours, theirs]) pieces.reverse()
  let taken: Piece | null = null
  for (let a = ours.at(-1), b = theirs.at(-1); a && b; a = ours.at(-1), b = theirs.at(-1)) {
    const length = commonLength(a, b, end)
    if (length === 0) break
    taken = { item: a.item, offset: indexFrom(a, end, 0) - (end === 'end' ? length - 1 : 0), length }
    for (const piece of [a, b]) {
      piece.length -= length
      if (end === 'start') piece.offset += length
    }
    if (a.length === 0) ours.pop()
    if (b.length === 0) theirs.pop()
  }
  if (end === 'start') for (const pieces of [ours, theirs]) pieces.reverse()
  return taken
}

export function isSameEntry(ours: Item, theirs: Item): boolean {
  return commonLength(entryValue(ours), entryValue(theirs), 'start') === 1
}

function indexFrom({ offset, length }: Piece, end: End, step: number): number {
  return end === 'start' ? offset + step : offset + length - 1 - step
}

function commonLength(a: Piece, b: Piece, end: End): number {
  const [ours, theirs] = [a, b].map(({ item }) => textOf(item) ?? plainValuesOf(item))
  if (!ours || !theirs) return !ours && !theirs && isSameSingle(a, b) ? 1 : 0
  if (typeof ours !== typeof theirs) return 0
  const most = Math.min(a.length, b.length)
  let length = 0
  while (length < most && isSameValue(ours[indexFrom(a, end, length)], theirs[indexFrom(b, end, length)])) length++
  return length > 0 && cutsPair(a, end, length) ? length - 1 : length
}

/** Yjs replaces both halves of a surrogate pair that an edit comes between. */
function cutsPair(piece: Piece, end: End, length: number): boolean {
  const last = textIn({ item: piece.item, offset: indexFrom(piece, end, length - 1), length: 1 })
  return last !== null && (last.charCodeAt(0) & 0xfc00) === (end === 'start' ? 0xd800 : 0xdc00)
}

function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b)
  return Buffer.compare(encodeValue(a), encodeValue(b)) === 0
}

/** For what always has a length of one: a format, an embed, bytes, a subdocument or a shared type. */
function isSameSingle(a: Piece, b: Piece): boolean {
  if (Buffer.compare(encodeContent(a.item), encodeContent(b.item)) !== 0) return false
  const [ours, theirs] = [typeOf(a.item), typeOf(b.item)]
  return !ours || !theirs || isSameInside(ours, theirs)
}

function isSameInside(ours: SharedType, theirs: SharedType): boolean {
  const entries = new Map(liveEntries(theirs))
  for (const [key, item] of liveEntries(ours)) {
    const other = entries.get(key)
    if (!other || !isSameEntry(item, other)) return false
    entries.delete(key)
  }
  if (entries.size > 0) return false
  const [a, b] = [sequenceOf(ours).items.map(whole), sequenceOf(theirs).items.map(whole)]
  trimCommon(a, b, 'end')
  return a.length === 0 && b.length === 0
}
