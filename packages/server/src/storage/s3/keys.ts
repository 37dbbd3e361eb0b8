// A room's name as part of an S3 key. Bytes other than a-z, 0-9 and "-" become "_" and two hex digits, so that no
// store, proxy or case-blind disk can take two names for one. The longest name comes to 771 of S3's 1,024 bytes.

export const SNAPSHOT_PREFIX = 'snapshots/'

/** Keeps one room's key from being the folder of another's, which MinIO cannot list. */
const SNAPSHOT_SUFFIX = '.snapshot'

/** MinIO makes a folder of each segment, and file systems stop at 255 bytes. */
const SEGMENTS = /.{200}(?=.)/g

export function segmented(text: string): string {
  return text.replace(SEGMENTS, '$&/')
}

/** If one name starts with another, so does its path: rooms can be listed by prefix. */
export function roomPath(room: string): string {
  const escaped = Buffer.from(room)
    .toString('latin1')
    .replace(/[^a-z0-9-]/g, (byte) => `_${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)
  return segmented(escaped)
}

export function snapshotKey(room: string): string {
  return SNAPSHOT_PREFIX + roomPath(room) + SNAPSHOT_SUFFIX
}

/** Gives null for a key that `snapshotKey` did not make. */
export function roomOfSnapshotKey(key: string): string | null {
  const bytes = key
    .slice(SNAPSHOT_PREFIX.length, -SNAPSHOT_SUFFIX.length)
    .replaceAll('/', '')
    .replace(/_([0-9a-f]{2})/g, (_escape, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))
  const room = Buffer.from(bytes, 'latin1').toString()
  return room !== '' && snapshotKey(room) === key ? room : null
}
