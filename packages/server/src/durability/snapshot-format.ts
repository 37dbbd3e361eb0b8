// "SYMS", the format as one byte, the SHA-256 of the body, and the body.
import { createHash } from 'node:crypto'
import { pack, Reader } from '@symphony/protocol'
import type { Contents } from '../document/document.ts'
import { UnreadableError } from '../errors.ts'
import { asBuffer, blockList, readBlockList } from '../util/bytes.ts'
import { refuseNewer } from './newer-format.ts'

export const SNAPSHOT_FORMAT = 1

const MAGIC = Buffer.from('SYMS')
const CHECKSUM_AT = MAGIC.length + 1
const BODY_AT = CHECKSUM_AT + 32

export interface Snapshot extends Contents {
  generation: number
  /** A tombstone: the room was deleted, and `generation` is that of its next life. */
  deleted: boolean
  createdAt: number
  updatedAt: number
}

function checksum(body: Uint8Array): Buffer {
  return createHash('sha256').update(body).digest()
}

export function encodeSnapshot({ generation, deleted, createdAt, updatedAt, state, parked }: Snapshot): Uint8Array {
  const body = pack([generation, deleted ? 1 : 0, createdAt, updatedAt, state, ...blockList(parked)])
  return Buffer.concat([MAGIC, Uint8Array.of(SNAPSHOT_FORMAT), checksum(body), body])
}

/** @throws UnreadableError */
export function decodeSnapshot(stored: Uint8Array): Snapshot {
  const bytes = asBuffer(stored)
  const format = bytes[MAGIC.length]
  if (!format || !bytes.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new UnreadableError('the snapshot is damaged: its header is wrong')
  }
  refuseNewer('the snapshot', format, SNAPSHOT_FORMAT)
  const body = bytes.subarray(BODY_AT)
  if (!bytes.subarray(CHECKSUM_AT, BODY_AT).equals(checksum(body))) {
    throw new UnreadableError('the snapshot is damaged: its checksum is wrong')
  }
  const reader = new Reader(body)
  return {
    generation: reader.uint(),
    deleted: reader.uint() === 1,
    createdAt: reader.uint(),
    updatedAt: reader.uint(),
    state: reader.block(),
    parked: readBlockList(reader),
  }
}
