import { expect, test } from 'vitest'

export const bytes = (text) => new TextEncoder().encode(text)
export const texts = (entries) => entries.map(({ payload }) => Buffer.from(payload).toString())

/** Follows a room, and records what arrives. */
export function listen(journal, room) {
  const heard = { entries: [], signals: [], interruptions: 0 }
  const subscription = journal.follow(room, {
    entry: (entry) => heard.entries.push(entry),
    signal: (message) => heard.signals.push(Buffer.from(message).toString()),
    interrupted: () => heard.interruptions++,
  })
  return Object.assign(heard, subscription)
}

/** Appends in order, and gives the ids of the whole journal. */
export async function fill(journal, room, payloads) {
  await Promise.all(payloads.map((payload) => journal.append(room, bytes(payload))))
  return (await journal.read(room, null)).map(({ id }) => id)
}

export async function abandoned(journal) {
  const rooms = []
  for await (const room of journal.abandoned()) rooms.push(room)
  return rooms.sort()
}

const NAMES = [
  'a',
  'A',
  'a/b',
  'a%2Fb',
  '100%',
  '日本',
  '__proto__',
  '{a}',
  'a}:held',
  '}{',
  '[a]?',
  'a b',
  'é'.repeat(128),
]

/**
 * What room logic needs of every Journal. `setUp` gives an empty one for the length of a test, as
 * `{ journal, age }`; `age()` has the effect of a long time in which nobody calls it.
 */
export function journalContract(setUp) {
  test('a room with no entries is empty', async () => {
    const { journal } = await setUp()
    expect(await journal.read('room', null)).toEqual([])
    expect(await journal.check('room')).toEqual({ head: null, followers: 0 })
  })

  test('P1: entries are read in order, each naming the one before', async () => {
    const { journal } = await setUp()
    const payloads = Array.from({ length: 1200 }, (_, n) => `entry ${n}`)
    const ids = await fill(journal, 'room', payloads)
    const entries = await journal.read('room', null)
    expect(texts(entries)).toEqual(payloads)
    expect(entries.map(({ previous }) => previous)).toEqual([null, ...ids.slice(0, -1)])
    expect(new Set(ids).size).toBe(1200)
    expect((await journal.check('room')).head).toBe(ids.at(-1))
    expect(await journal.read('room', ids[99])).toEqual(entries.slice(100))
    expect(await journal.read('room', ids.at(-1))).toEqual([])
  })

  test('P1: payloads of any bytes and size come back as they were', async () => {
    const { journal } = await setUp()
    const everyByte = Uint8Array.from({ length: 256 }, (_, n) => n)
    const large = (size) => Buffer.alloc(size, everyByte)
    const payloads = [everyByte, new Uint8Array(), large(700_000), large(5_000_000), everyByte.subarray(10, 40)]
    for (const payload of payloads) await journal.append('room', payload)
    const entries = await journal.read('room', null)
    expect(entries.map(({ payload }, at) => Buffer.compare(payload, payloads[at]))).toEqual([0, 0, 0, 0, 0])
  })

  test('P2: reading after an id that is not in the journal gives null', async () => {
    const { journal } = await setUp()
    await fill(journal, 'room', ['a'])
    const [foreign] = await fill(journal, 'other', ['b'])
    expect(await journal.read('room', foreign)).toBeNull()
    expect(await journal.read('empty', foreign)).toBeNull()
    expect(await journal.read('room', 'no id at all')).toBeNull()
  })

  test('P7: a trim keeps the covered entry and all after it', async () => {
    const { journal } = await setUp()
    const ids = await fill(journal, 'room', ['a', 'b', 'c', 'd'])
    await journal.trim('room', ids[2])
    const entries = await journal.read('room', null)
    expect([texts(entries), entries[0].previous]).toEqual([['c', 'd'], ids[1]])
    expect(await journal.read('room', ids[1])).toBeNull()
    expect(texts(await journal.read('room', ids[2]))).toEqual(['d'])
  })

  test('P1: a trim to an id that is not there drops nothing', async () => {
    const { journal } = await setUp()
    await fill(journal, 'room', ['a', 'b'])
    const later = await fill(journal, 'other', ['c', 'd', 'e'])
    await journal.trim('room', later[2])
    expect(texts(await journal.read('room', null))).toEqual(['a', 'b'])
  })

  test('P7: a released journal goes, and its ids are not used again', async () => {
    const { journal, age } = await setUp()
    const [id] = await fill(journal, 'room', ['a'])
    await journal.release('room', id)
    await age()
    expect(await journal.read('room', null)).toEqual([])
    await journal.append('room', bytes('b'))
    expect(await journal.read('room', null)).toMatchObject([{ previous: null }])
    expect(await journal.read('room', id)).toBeNull()
  })

  test('P1: a release never takes an entry that it does not cover', async () => {
    const { journal, age } = await setUp()
    const [early] = await fill(journal, 'before', ['a', 'b'])
    await journal.release('before', early)
    const [last] = await fill(journal, 'after', ['a'])
    await journal.release('after', last)
    await journal.append('after', bytes('b'))
    await age()
    expect(texts(await journal.read('before', null))).toEqual(['a', 'b'])
    expect(texts(await journal.read('after', null))).toContain('b')
  })

  test('P2: a follower hears entries and signals, and is counted, until it stops', async () => {
    const { journal } = await setUp()
    const follower = listen(journal, 'room')
    await follower.ready
    expect(await journal.append('room', bytes('a b\nc'))).toEqual({ followers: 1 })
    journal.signal('room', bytes('hello'))
    await journal.append('room', bytes('d'))
    await expect.poll(() => texts(follower.entries)).toEqual(['a b\nc', 'd'])
    const places = (entries) => entries.map(({ id, previous }) => [id, previous])
    expect(places(follower.entries)).toEqual(places(await journal.read('room', null)))
    expect([follower.signals, follower.interruptions]).toEqual([['hello'], 0])
    expect((await journal.check('room')).followers).toBe(1)

    follower.stop()
    await expect.poll(async () => (await journal.check('room')).followers).toBe(0)
    expect(await journal.append('room', bytes('e'))).toEqual({ followers: 0 })
    expect(follower.entries).toHaveLength(2)
  })

  test('P2: a room can be followed again straight after a stop', async () => {
    const { journal } = await setUp()
    const first = listen(journal, 'room')
    first.stop()
    const second = listen(journal, 'room')
    await second.ready
    await journal.append('room', bytes('a'))
    await expect.poll(() => texts(second.entries)).toEqual(['a'])
    expect(first.entries).toEqual([])
  })

  test('P7: only journals that are neither held nor released are abandoned', async () => {
    const { journal, age } = await setUp()
    await fill(journal, 'left', ['a'])
    await fill(journal, 'held', ['a'])
    await journal.release('released', (await fill(journal, 'released', ['a']))[0])
    await age()
    await listen(journal, 'held').ready
    await journal.check('held')
    expect(await abandoned(journal)).toEqual(['left'])
  })

  test("P4: a room's name is only data", async () => {
    const { journal, age } = await setUp()
    const followers = NAMES.map((name) => listen(journal, name))
    await Promise.all(followers.map(({ ready }) => ready))
    for (const name of NAMES) await journal.append(name, bytes(name))
    for (const name of NAMES) expect(texts(await journal.read(name, null))).toEqual([name])
    await expect.poll(() => followers.map(({ entries }) => texts(entries))).toEqual(NAMES.map((name) => [name]))
    for (const follower of followers) follower.stop()
    await age()
    expect(await abandoned(journal)).toEqual(NAMES.toSorted())
  })
}
