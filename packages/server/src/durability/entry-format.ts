// The format, the CRC-32 of the body, and the body.
import { crc32 } from 'node:zlib'
import { MalformedError, pack, Reader } from '@symphony/protocol'
import { UnreadableError } from '../errors.ts'
import { blockList, readBlockList } from '../util/bytes.ts'
import { refuseNewer } from './newer-format.ts'

export const ENTRY_FORMAT = 1

/** What an entry can tell the room's other holders, as bits. */
export const News = {
  /** Its author has opened the room, or has caught up after losing its place. */
  joined: 1,
  /** The snapshot holds something that never went through the journal. */
  snapshot: 2,
} as const

/** The payload of a journal entry. */
export interface Entry {
  generation: number
  /** One server's one opening of the room. With `number`, it lets the author know its entry again. */
  author: string
  number: number
  news: number
  updates: Uint8Array[]
}

export function encodeEntry({ generation, author, number, news, updates }: Entry): Uint8Array {
  const body = pack([generation, author, number, news, ...blockList(updates)])
  return pack([ENTRY_FORMAT, crc32(body), body])
}

/** @throws UnreadableError */
export function decodeEntry(payload: Uint8Array): Entry {
  const reader = new Reader(checkedBody(payload))
  return {
    generation: reader.uint(),
    author: reader.string(),
    number: reader.uint(),
    news: reader.uint(),
    updates: readBlockList(reader),
  }
}

function checkedBody(payload: Uint8Array): Uint8Array {
  const reader = new Reader(payload)
  try {
    const format = reader.uint()
    if (format === 0) throw new MalformedError('its header is wrong')
    refuseNewer('a journal entry', format, ENTRY_FORMAT)
    const checksum = reader.uint()
    const body = reader.block()
    if (crc32(body) !== checksum) throw new MalformedError('its checksum is wrong')
    return body
  } catch (error) {
    throw error instanceof MalformedError ? new UnreadableError(`a journal entry is damaged: ${error.message}`) : error
  }
}
