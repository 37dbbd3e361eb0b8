import { pack, Reader } from '@symphony/protocol'
import type { Contents } from '../document/document.ts'
import { UnreadableError } from '../errors.ts'
import type { JournalId } from '../ports.ts'
import { blockList, readBlockList } from '../util/bytes.ts'

const HANDOVER_FORMAT = 1

/** Where a holder stands with the stored snapshot. */
export interface Standing {
  generation: number
  createdAt: number
  updatedAt: number
  snapshotVersion: string | null
  /** Whether it holds anything that this snapshot lacks. */
  changed: boolean
}

/** A room as one server hands it to another that opens it. */
export interface Handover extends Contents, Standing {
  /** The last journal entry that the contents cover. */
  cursor: JournalId | null
  /** Edits in the contents that the holder has not yet seen in the journal. */
  unseen: Uint8Array[]
}

export function encodeHandover(handover: Handover): Uint8Array {
  const { generation, createdAt, updatedAt, snapshotVersion, changed, cursor, state, parked, unseen } = handover
  const standing = [generation, createdAt, updatedAt, snapshotVersion ?? '', changed ? 1 : 0]
  return pack([HANDOVER_FORMAT, ...standing, cursor ?? '', state, ...blockList(parked), ...blockList(unseen)])
}

export function decodeHandover(bytes: Uint8Array): Handover {
  const reader = new Reader(bytes)
  if (reader.uint() !== HANDOVER_FORMAT) throw new UnreadableError('a peer runs a release with another format')
  return {
    generation: reader.uint(),
    createdAt: reader.uint(),
    updatedAt: reader.uint(),
    snapshotVersion: reader.string() || null,
    changed: reader.uint() === 1,
    cursor: reader.string() || null,
    state: reader.block(),
    parked: readBlockList(reader),
    unseen: readBlockList(reader),
  }
}
