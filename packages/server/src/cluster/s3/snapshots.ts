import type { Snapshots } from '../../ports.ts'
import { snapshotKey } from './keys.ts'
import type { Objects } from './objects.ts'

/** One object a room. Its ETag is its version. */
export function s3Snapshots(objects: Objects): Snapshots {
  return {
    read: (room, known) => objects.get(snapshotKey(room), known),
    write: (room, bytes, expected) => objects.putIf(snapshotKey(room), bytes, expected),
  }
}
