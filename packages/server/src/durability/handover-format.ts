import { pack, Reader } from '@symphony/protocol'
import type { Contents } from '../document/document.ts'
import type { JournalId } from '../ports.ts'
import { blockList, readBlockList } from '../util/bytes.ts'
import { ENTRY_FORMAT } from './entry-format.ts'
import { refuseNewer } from './newer-format.ts'
import { SNAPSHOT_FORMAT } from './snapshot-format.ts'

const HANDOVER_FORMAT = 1

/** The receiver goes on to replace the snapshot and trim the journal without reading them, so it must know their formats. */
const FORMATS = [
  ["a peer's handover", HANDOVER_FORMAT],
  ["a peer's snapshot", SNAPSHOT_FORMAT],
  ["a peer's journal", ENTRY_FORMAT],
] as const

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
  const formats = FORMATS.map(([, format]) => format)
  return pack([...formats, ...standing, cursor ?? '', state, ...blockList(parked), ...blockList(unseen)])
}

/** @throws NewerFormatError or MalformedError */
export function decodeHandover(bytes: Uint8Array): Handover {
  const reader = new Reader(bytes)
  for (const [what, known] of FORMATS) refuseNewer(what, reader.uint(), known)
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
