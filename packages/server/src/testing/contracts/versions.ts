import { randomBytes, randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import { allPages, expectCursorsRefused } from './pages.ts'
import { AWKWARD_ROOM_NAMES } from './room-names.ts'

const newLife = (generation = 0) => ({ room: randomUUID(), generation })
const infoOf = (id, name = `version ${id}`) => ({ id, name, createdAt: 1_800_000_000_123, sizeBytes: 3 })
const BYTES = Uint8Array.of(1, 2, 3)

/** What every `Versions` must do. `setUp` gives one; the tests' rooms differ, so it may be the same each time. */
export function versionsContract(setUp) {
  const listed = (versions, life, limit = 100) => allPages((page) => versions.list(life, page), limit)
  const ids = async (...query) => (await listed(...query)).map(({ id }) => id)

  test('P1: a large version that is a view of more memory comes back whole', async () => {
    const [versions, life] = [await setUp(), newLife()]
    const bytes = new Uint8Array(randomBytes(2 ** 20)).subarray(5, -5)
    const info = { ...infoOf('a1'), sizeBytes: bytes.length }
    await versions.write(life, info, bytes)
    const read = await versions.read(life, 'a1')
    expect([read.info, Buffer.compare(read.bytes, bytes)]).toEqual([info, 0])
    expect(await versions.read(life, 'a')).toBeNull()
  })

  test('versions are listed newest first, each once', async () => {
    const [versions, life] = [await setUp(), newLife()]
    expect(await listed(versions, life)).toEqual([])
    for (const id of ['0z', 'a0', '09', 'zz', '0a', 'a0']) await versions.write(life, infoOf(id), BYTES)
    const expected = ['zz', 'a0', '0z', '0a', '09'].map((id) => infoOf(id))
    for (const limit of [1, 2, 5, 100]) expect(await listed(versions, life, limit)).toEqual(expected)
  })

  test("a version's name stays text", async () => {
    const [versions, life] = [await setUp(), newLife()]
    const names = ['', ' a\r\nb: c ', 'a\0b', '\ud800', '\ufeff"%41\'', '日'.repeat(200), '😀'.repeat(100)]
    const infos = names.map((name, at) => infoOf(`v${at}`, name))
    for (const info of infos) await versions.write(life, info, BYTES)
    expect(await listed(versions, life)).toEqual(infos.toReversed())
    for (const info of infos) expect((await versions.read(life, info.id)).info).toEqual(info)
  })

  test('deleting takes one version, and tells whether it was there', async () => {
    const [versions, life] = [await setUp(), newLife()]
    for (const id of ['a', 'b']) await versions.write(life, infoOf(id), BYTES)
    expect([await versions.delete(life, 'a'), await versions.delete(life, 'a')]).toEqual([true, false])
    expect([await versions.read(life, 'a'), await ids(versions, life)]).toEqual([null, ['b']])
  })

  test("P6: a generation does not see another's versions", async () => {
    const [versions, life] = [await setUp(), newLife(1)]
    await versions.write(life, infoOf('a'), BYTES)
    for (const other of [0, 10].map((generation) => ({ ...life, generation }))) {
      expect(await ids(versions, other)).toEqual([])
      expect([await versions.read(other, 'a'), await versions.delete(other, 'a')]).toEqual([null, false])
    }
    expect(await ids(versions, life)).toEqual(['a'])
  })

  test("P6: erasing takes the room's earlier generations, and nothing else", async () => {
    const [versions, room] = [await setUp(), randomUUID()]
    const erased = [0, 2, 9].map((generation) => ({ room, generation }))
    const kept = [10, 11, 100].map((generation) => ({ room, generation }))
    kept.push({ room: `${room}/0`, generation: 0 }, { room: `${room}0`, generation: 0 })
    for (const life of [...erased, ...kept]) await versions.write(life, infoOf('a'), BYTES)
    await versions.eraseBefore({ room, generation: 10 })
    for (const life of erased) expect([await ids(versions, life), await versions.read(life, 'a')]).toEqual([[], null])
    for (const life of kept) expect(await ids(versions, life)).toEqual(['a'])
  })

  test('P4: every name is a room of its own', async () => {
    const versions = await setUp()
    const lives = AWKWARD_ROOM_NAMES.map((room) => ({ room, generation: 7 }))
    await Promise.all(lives.map((life, at) => versions.write(life, infoOf(`v${at}`), BYTES)))
    expect(await Promise.all(lives.map((life) => ids(versions, life)))).toEqual(lives.map((_, at) => [`v${at}`]))
  })

  test('a cursor that it never gave is refused', async () => {
    const versions = await setUp()
    await expectCursorsRefused((page) => versions.list(newLife(), page))
  })
}
