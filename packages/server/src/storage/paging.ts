// A cursor is a position in one kind of list, with a checksum over both. It is no secret and grants nothing.
import { crc32 } from 'node:zlib'
import { MalformedError } from '@symphony/protocol'
import type { Page } from './records.ts'

const CHECKSUM_BYTES = 4

/** `list` names the kind of list, so that another's cursor is refused. The result is safe in a URL. */
export function encodeCursor(list: string, position: string): string {
  const bytes = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), Buffer.from(position)])
  bytes.writeUInt32BE(crc32(position, crc32(list)))
  return bytes.toString('base64url')
}

/** The position that `encodeCursor` was given; null for the first page. @throws MalformedError */
export function decodeCursor(list: string, cursor: string | null): string | null {
  if (cursor === null) return null
  const position = Buffer.from(cursor, 'base64url').subarray(CHECKSUM_BYTES).toString()
  if (encodeCursor(list, position) !== cursor) throw new MalformedError('the cursor is not one that this list gave')
  return position
}

/** Makes a page from a query for `limit + 1` items: the extra one only shows that there are more. */
export function pageOf<Item>(
  list: string,
  found: Item[],
  limit: number,
  positionOf: (item: Item) => string,
): Page<Item> {
  const items = found.slice(0, limit)
  const last = found.length > limit ? items.at(-1) : undefined
  return { items, nextCursor: last === undefined ? null : encodeCursor(list, positionOf(last)) }
}
