import { expect, test } from 'vitest'
import { AWKWARD_ROOM_NAMES } from '../../testing/contracts/room-names.ts'
import { roomOfSnapshotKey, roomPath, snapshotKey } from './keys.ts'

test('the stored form of a key does not change', () => {
  expect(snapshotKey('acme/Plan-2_é')).toBe('snapshots/acme_2f_50lan-2_5f_c3_a9.snapshot')
  expect(snapshotKey('x'.repeat(201))).toBe(`snapshots/${'x'.repeat(200)}/x.snapshot`)
})

test.each(AWKWARD_ROOM_NAMES)('%j is read back from its key, and found by each of its prefixes', (room) => {
  expect(roomOfSnapshotKey(snapshotKey(room))).toBe(room)
  const characters = [...room]
  const prefixes = characters.map((_, at) => roomPath(characters.slice(0, at).join('')))
  expect(prefixes.filter((prefix) => !roomPath(room).startsWith(prefix))).toEqual([])
})

test.each([
  'snapshots/',
  'snapshots/.snapshot',
  'snapshots/_ff.snapshot',
  'snapshots/a/b.snapshot',
  'versions/ab.snapshot',
])('%s is no room', (key) => expect(roomOfSnapshotKey(key)).toBeNull())
