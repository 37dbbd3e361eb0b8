import { setImmediate as nextTurn } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { appendText, join, joinStock, knock, readText, testServer } from './testing/harness.ts'
import { restartHere, serverHere } from './testing/server-here.ts'
import { upgradeStatus } from './testing/stock-client.ts'
import { replaceSnapshot, storedJournal, storedSnapshot } from './testing/store.ts'
import { typed } from './testing/updates.ts'

test('P1: kills during typing lose no saved edit, though each writer is gone for good', async () => {
  const server = await testServer()
  const keystrokes = (round: number, count: number) =>
    Array.from({ length: count }, (_, i) => `${round}.${i} `).join('')
  let kept = ''

  for (let round = 0; round < 8; round++) {
    const writer = await join(server, 'notes')
    const typing = (async () => {
      while (writer.socket.readyState === writer.socket.OPEN) {
        writer.text.insert(writer.text.length, `${round}.${writer.sentCount} `)
        await nextTurn()
      }
    })()
    // Killed on the very report, when a server that reports too early has had no time to make up for it.
    await new Promise((resolve) => {
      writer.socket.on('message', () => writer.savedCount > 40 * round && resolve(server.kill()))
    })
    await Promise.all([typing, writer.closed])
    await server.restart()

    const text = await readText(server, 'notes')
    const promised = kept + keystrokes(round, writer.savedCount)
    expect(writer.sentCount).toBeGreaterThan(writer.savedCount)
    expect(text.slice(0, promised.length)).toBe(promised)
    expect(writer.text.toString().slice(0, text.length)).toBe(text)
    kept = text
  }
})

test("P1: a stock client's edit is stored though nobody asks for a report", async () => {
  const server = await testServer()
  const { doc } = await joinStock(server, 'notes')
  doc.getText('text').insert(0, 'unprompted')

  await expect.poll(() => Buffer.concat(storedJournal(server.dataDir, 'notes')).includes('unprompted')).toBe(true)
  await server.kill()
  doc.destroy()
  await restartHere(server)
  expect(await readText(server, 'notes')).toBe('unprompted')
})

test('P2: what stock clients type while the server is down merges afterwards', async () => {
  const server = await testServer()
  const texts = [await joinStock(server, 'notes'), await joinStock(server, 'notes')].map((p) => p.doc.getText('text'))
  await server.kill()
  texts[0].insert(0, 'a')
  texts[1].insert(0, 'b')
  await restartHere(server)

  await expect.poll(() => texts.map((text) => text.length)).toEqual([2, 2])
  const merged = await readText(server, 'notes')
  expect(texts.map(String)).toEqual([merged, merged])
})

describe.each(['SIGKILL', 'SIGTERM'] as const)('across a %s', (signal) => {
  test('P1: a deletion is kept when it is the only change', async () => {
    const first = await serverHere()
    await appendText(first, 'notes', 'hello world')
    await first.stop()
    const server = await testServer({ dataDir: first.dataDir })

    const [writer, reader] = [await join(server, 'notes'), await join(server, 'notes')]
    writer.text.delete(0, 6)
    await writer.saved()
    await expect.poll(() => reader.text.toString()).toBe('world')
    await server.kill(signal)
    await restartHere(server)
    expect(await readText(server, 'notes')).toBe('world')
  })

  test('P1, P2: an update that comes before the one it follows is kept, and in the end seen by all', async () => {
    const server = await testServer()
    const [first, second] = typed('first ', 'second')
    const early = await join(server, 'notes')
    early.send({ type: 'update', update: second })
    await early.saved()
    await server.kill(signal)
    await restartHere(server)

    const [late, reader] = [await join(server, 'notes'), await joinStock(server, 'notes')]
    expect(late.text.toString()).toBe('')
    late.send({ type: 'update', update: first })
    await expect.poll(() => reader.doc.getText('text').toString()).toBe('first second')
    expect(await readText(server, 'notes')).toBe('first second')
  })

  test('initial content lands once, however many race to create the room', async () => {
    const server = await testServer()
    const create = (title: string) => join(server, 'new', { initial: typed(title)[0] })
    const creators = await Promise.all(Array.from({ length: 20 }, (_, i) => create(`title ${i};`)))

    const title = creators[0].text.toString()
    expect(title).toMatch(/^title \d+;$/)
    expect(creators.map((creator) => creator.text.toString())).toEqual(Array(20).fill(title))
    await server.kill(signal)
    await restartHere(server)
    expect((await create('too late')).text.toString()).toBe(title)
  })
})

test.each(['SIGTERM', 'SIGINT'] as const)('P1: %s stores all that was relayed, then exits', async (signal) => {
  const server = await testServer()
  const rooms = ['a', 'b', 'c']
  const clients = await Promise.all(rooms.map((room) => join(server, room)))
  for (const client of clients) for (let i = 0; i < 200; i++) client.text.insert(0, `${i} `)
  await Promise.all(clients.map((client) => client.sync()))

  expect(await server.kill(signal)).toEqual({ code: 0, signal: null })
  for (const client of clients) expect((await client.closed).code).toBe(1012)
  for (const room of rooms) expect(storedSnapshot(server.dataDir, room)).toBeDefined()
  await restartHere(server)
  for (const [i, room] of rooms.entries()) expect(await readText(server, room)).toBe(clients[i].text.toString())
})

test('P3: a damaged snapshot is an error for its room alone, and is never overwritten', async () => {
  const damages: Record<string, (bytes: Buffer) => Buffer> = {
    // Still a valid update, so that only a checksum can tell.
    altered: (bytes) => Buffer.from(bytes).fill('P', bytes.indexOf('precious'), bytes.indexOf('precious') + 1),
    truncated: (bytes) => bytes.subarray(0, -3),
    emptied: () => Buffer.alloc(0),
  }
  const rooms = Object.keys(damages)
  const server = await serverHere()
  for (const room of [...rooms, 'sound']) await appendText(server, room, 'precious')
  await server.stop()
  const intact = rooms.map((room) => storedSnapshot(server.dataDir, room) as Buffer)
  const damaged = rooms.map((room, i) => damages[room](intact[i]))
  for (const [i, room] of rooms.entries()) replaceSnapshot(server.dataDir, room, damaged[i])
  await server.restart()

  for (const room of rooms) {
    const client = await knock(server, room, { initial: typed('blank')[0] })
    client.send({ type: 'step1', stateVector: Uint8Array.of(0) })
    client.text.insert(0, 'scribble')
    expect((await client.closed).code).toBe(1013)
    expect([client.received('step2'), client.savedCount]).toEqual([[], 0])
    expect(await upgradeStatus(server.url, room)).toBe(503)
    expect(server.output()).toContain(room)
  }
  expect(await readText(server, 'sound')).toBe('precious')

  await server.stop()
  expect(rooms.map((room) => storedSnapshot(server.dataDir, room))).toEqual(damaged)
  for (const [i, room] of rooms.entries()) replaceSnapshot(server.dataDir, room, intact[i])
  await server.restart()
  for (const room of rooms) expect(await readText(server, room)).toBe('precious')
})
