import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { recreate, writeTombstone } from '../persistence/generations.ts'
import { EMPTY_UPDATE } from '../storage/formats/snapshot.ts'
import { bench } from '../testing/bench.ts'

/** A server whose store already has a room with this text. */
async function withStored(text) {
  const server = bench()
  const author = await server.join()
  author.type(text)
  author.leave()
  await server.clock.advance(21_000)
  expect([server.registry.size, server.snapshotText()]).toEqual([0, text])
  return server
}

describe('loading', () => {
  test.each(['readSnapshot', 'readJournal'])(
    'P3: if %s fails, the client is told to retry and nothing is written',
    async (call) => {
      const server = await withStored('kept')
      server.faults[call] = 'fail'
      server.calls.length = 0
      const initial = Y.encodeStateAsUpdate(new Y.Doc())
      const client = server.connect('room', { initial })
      client.type('early')
      await server.clock.advance(60_000)
      expect([client.closed.code, client.received]).toEqual([1013, []])
      expect(server.calls.filter((name) => !name.startsWith('read'))).toEqual([])

      delete server.faults[call]
      expect((await server.join()).text).toBe('kept')
    },
  )

  test('P3: nobody is synced while the store is slow, and those who wait share one load', async () => {
    const server = await withStored('kept')
    server.faults.readSnapshot = 5000
    server.calls.length = 0
    const clients = [server.connect(), server.connect()]
    await server.clock.advance(4900)
    expect(clients.map((client) => client.received)).toEqual([[], []])
    await server.clock.advance(200)
    expect(clients.map((client) => client.text)).toEqual(['kept', 'kept'])
    expect(server.calls).toEqual(['readJournal', 'readSnapshot'])
  })

  test('P3: a damaged snapshot is an error for that room alone, and is left as it is', async () => {
    const server = await withStored('kept')
    const { bytes } = server.snapshots.rooms.get('room')
    bytes[bytes.length - 3] ^= 1
    expect((await server.join()).closed).toEqual({ code: 1013, reason: expect.stringContaining('checksum') })
    expect((await server.join('other')).synced).toBe(true)
    await server.clock.advance(60_000)
    expect(server.snapshots.rooms.get('room').bytes).toBe(bytes)
  })

  test('P3: so is a damaged journal entry', async () => {
    const server = bench()
    ;(await server.join()).type('kept')
    await server.clock.advance(100)
    server.crash()
    const [{ payload }] = server.journal.entries('room')
    payload[payload.length - 3] ^= 1
    expect((await server.join()).closed).toEqual({ code: 1013, reason: expect.stringContaining('checksum') })
    await server.clock.advance(120_000)
    expect([server.journal.entries('room').length, server.snapshots.rooms.size]).toEqual([1, 0])
  })

  test('P6: a copy of a generation that the store has lost is refused for good, and not merged', async () => {
    const server = await withStored('restored')
    const client = server.connect('room', { generation: 2 })
    client.type('of another generation')
    await server.clock.advance(50)
    expect(client.closed).toEqual({ code: 4410, reason: expect.stringContaining('later generation') })
    expect([client.received, (await server.join()).text]).toEqual([[], 'restored'])
  })

  test('while the store cannot say that it has lost that generation, the copy is told to retry', async () => {
    const server = await withStored('stale')
    await server.join()
    server.faults.readSnapshot = 'fail'
    expect((await server.join('room', { generation: 1 })).closed.code).toBe(1013)
  })

  test('a server that has missed a generation tells its copies to retry, and then lets them in', async () => {
    const server = await withStored('old')
    const holder = await server.join()
    const { context } = server
    const next = writeTombstone(context, 'room', 0).then(() =>
      recreate(context, 'room', { state: EMPTY_UPDATE, pending: [] }),
    )
    await server.clock.advance(50)
    expect(await next).toBe(1)

    expect((await server.join('room', { generation: 1 })).closed.code).toBe(1013)
    expect(holder.closed.code).toBe(4410)
    expect(await server.join('room', { generation: 1 })).toMatchObject({ closed: null, synced: true, text: '' })
  })

  test('connecting stores nothing', async () => {
    const server = bench()
    ;(await server.join()).leave()
    await server.clock.advance(60_000)
    expect([server.snapshots.rooms.size, server.journal.rooms.size, server.registry.size]).toEqual([0, 0, 0])
  })
})

describe('saving', () => {
  test('P1: an edit is saved only once it is stored, and so is a message that only repeats it', async () => {
    const server = bench()
    const [writer, repeater] = [await server.join(), await server.join()]
    server.faults.append = 1000
    writer.type('a')
    await server.clock.advance(100)
    expect(repeater.text).toBe('a')
    repeater.edit(Y.encodeStateAsUpdate(repeater.doc))
    await server.clock.advance(800)
    expect([writer.saved, repeater.saved, server.storedText()]).toEqual([0, 0, ''])
    await server.clock.advance(200)
    expect([writer.saved, repeater.saved, server.storedText()]).toEqual([1, 1, 'a'])
  })

  test('P1: nothing is saved while both stores fail, and all is afterwards', async () => {
    const server = bench()
    const writer = await server.join()
    Object.assign(server.faults, { append: 'fail', writeSnapshot: 'fail' })
    for (const letter of 'abc') {
      writer.type(letter)
      await server.clock.advance(5000)
    }
    expect(writer.saved).toBe(0)
    delete server.faults.append
    await server.clock.advance(2000)
    expect([writer.saved, server.storedText()]).toEqual([3, 'abc'])
  })

  test('P1: with the journal failing, a prompt checkpoint saves', async () => {
    const server = bench()
    const writer = await server.join()
    server.faults.append = 'fail'
    for (const [at, letter] of [...'abc'].entries()) {
      writer.type(letter)
      await server.clock.advance(1000)
      expect([writer.saved, server.snapshotText()]).toEqual([at + 1, 'abc'.slice(0, at + 1)])
    }
  })

  test('P7: with both stores failing, a writer is read no further, and nothing is dropped', async () => {
    const server = bench()
    const writer = await server.join()
    Object.assign(server.faults, { append: 'fail', writeSnapshot: 'fail' })
    while (!writer.paused && writer.sent < 15) {
      writer.type('x'.repeat(2 ** 20))
      await server.clock.advance(10)
    }
    expect(writer.sent).toBe(9)
    delete server.faults.append
    await server.clock.advance(2000)
    expect([writer.paused, writer.saved, server.storedText().length]).toEqual([false, 9, 9 * 2 ** 20])
  })

  test('an edit that arrives during a checkpoint leaves the room changed', async () => {
    const server = bench()
    const writer = await server.join()
    server.faults.writeSnapshot = 10_000
    writer.type('a')
    while (!server.calls.includes('writeSnapshot')) await server.clock.advance(100)
    expect(server.clock.now()).toBeLessThan(30_000)
    writer.type('b')
    await server.clock.advance(10_000)
    expect([server.snapshotText(), server.storedText()]).toEqual(['a', 'ab'])
    await server.clock.advance(41_000)
    expect([server.snapshotText(), server.journal.entries('room').length]).toEqual(['ab', 1])
  })

  test('a deletion alone is a change', async () => {
    const server = await withStored('kept')
    const writer = await server.join()
    writer.doc.getText('text').delete(0, 2)
    await server.clock.advance(31_000)
    expect([writer.saved, server.snapshotText()]).toEqual([1, 'pt'])
  })

  test('P7: the journal of a room that nobody opens after a crash is checkpointed and let go', async () => {
    const server = bench()
    ;(await server.join()).type('left')
    await server.clock.advance(100)
    server.crash()
    await server.clock.advance(32_000)
    expect([server.snapshotText(), server.journal.rooms.size, server.registry.size]).toEqual(['left', 0, 0])
  })
})

describe('unloading', () => {
  // The checkpoint runs from about 0.2 s to 3.2 s after the leave, and the room unloads at about 20.2 s.
  const moments = [0, 1000, 3300, ...Array.from({ length: 12 }, (_, step) => 19_900 + 50 * step)]

  test.each(moments)('someone who joins %i ms after the last leave meets one room with all edits', async (delayMs) => {
    const server = bench()
    Object.assign(server.faults, { writeSnapshot: 3000, release: 100 })
    const first = await server.join()
    first.type('a')
    first.leave()
    await server.clock.advance(delayMs)
    const second = await server.join()
    second.type('b')
    const third = await server.join()
    await server.clock.advance(500)
    expect([second.saved, third.text, server.storedText()]).toEqual([1, 'ab', 'ab'])
  })

  test('a room whose checkpoint fails stays in memory until one succeeds', async () => {
    const server = bench()
    server.faults.writeSnapshot = 'fail'
    const writer = await server.join()
    writer.type('a')
    writer.leave()
    await server.clock.advance(60_000)
    expect(server.registry.size).toBe(1)
    delete server.faults.writeSnapshot
    await server.clock.advance(5000)
    expect([server.registry.size, server.snapshotText()]).toEqual([0, 'a'])
  })
})

describe('draining', () => {
  test('closes are spread out, everything is stored, and no timer is left', async () => {
    const server = bench()
    const clients = Array.from({ length: 400 }, (_, at) => server.connect(`room ${at % 40}`))
    await server.clock.advance(100)
    clients[0].type('last words')
    const drained = server.drain(25_000)
    await server.clock.advance(1000)
    expect(clients.filter((client) => client.closed).length).toBe(210)
    await server.clock.advance(2000)
    await drained
    expect(new Set(clients.map((client) => client.closed.code))).toEqual(new Set([1012]))
    expect([server.snapshotText('room 0'), server.journal.rooms.size, server.clock.pending]).toEqual([
      'last words',
      0,
      0,
    ])
  })

  test('it fails if edits cannot be stored', async () => {
    const server = bench()
    Object.assign(server.faults, { append: 'fail', writeSnapshot: 'fail' })
    ;(await server.join()).type('a')
    const outcome = server.drain(1000).catch((error) => error.message)
    await server.clock.advance(20_000)
    expect(await outcome).toContain('could not be stored')
  })
})
