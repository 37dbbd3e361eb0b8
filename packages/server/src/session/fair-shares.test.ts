import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { allowAll, OPEN_GRANT } from '../access/authorizer.ts'
import { KiB, MiB } from '../limits.ts'
import { bench } from '../testing/bench.ts'
import { typed, updatesOf } from '../testing/documents.ts'

/** A token is its user's name. */
const authorizer = { ...allowAll, authorize: async (user) => ({ ...OPEN_GRANT, user }) }
const as = (token) => ({ token })
const long = (length, clientID) => updatesOf((doc) => doc.getText('text').insert(0, 'x'.repeat(length)), clientID)[0]

/** From now on, all that the client is sent stays unsent. */
function stopReading(client) {
  client.send = (packets) => {
    for (const { bytes } of packets) client.queuedBytes += bytes
  }
  return client
}

describe('connections', () => {
  test('P4: a user who opens as many as the server takes is refused, and nobody else is', async () => {
    const server = bench({ authorizer, limits: { serverConnections: 30 } })
    const greedy = []
    for (let room = 0; room < 30; room++) greedy.push(await server.join(`room ${room}`, as('greedy')))
    expect(greedy.filter(({ synced }) => synced)).toHaveLength(3)
    expect(greedy.at(-1).closed).toEqual({ code: 1013, reason: 'the user is at its limit of 3 connections' })
    expect((await server.join('room 0', as('modest'))).synced).toBe(true)
    greedy[0].leave()
    expect((await server.join('room 0', as('greedy'))).synced).toBe(true)
  })

  test('with auth off, each connection has a share of its own', async () => {
    const server = bench({ limits: { serverConnections: 10 } })
    for (let left = 10; left > 0; left--) expect((await server.join()).synced).toBe(true)
  })

  test('P4: sockets that show no token make way for a user', async () => {
    const server = bench({ authorizer, limits: { serverConnections: 3 } })
    const closes = []
    for (const id of [1, 2, 3]) server.sessions.acceptSdkClient({ close: () => closes.push(id) }, 'room')
    expect([(await server.join('room', as('ada'))).synced, closes]).toEqual([true, [1]])
  })
})

describe('unsent output', () => {
  test('P4: a reader with 200 unread sockets to a large room waits, and nobody else does', async () => {
    const server = bench({ authorizer, limits: { unsentBytes: 256 * KiB } })
    const author = await server.join('room', as('author'))
    author.type('x'.repeat(600 * KiB))
    await server.clock.advance(100)
    const sockets = Array.from({ length: 200 }, () => stopReading(server.connect('room', as('reader'))))
    await server.clock.advance(1000)
    const served = () => sockets.filter(({ queuedBytes }) => queuedBytes > 600 * KiB)
    expect([served().length, (await server.join('room', as('other'))).text.length]).toEqual([2, 600 * KiB])

    for (const socket of served()) socket.queuedBytes = 0
    await server.clock.advance(100)
    expect([served().length, sockets.filter(({ closed }) => closed)]).toEqual([2, []])
  })

  test("P7: past a user's share, their connection that has been behind for longest is dropped", async () => {
    const server = bench({ authorizer, limits: { unsentBytes: 256 * KiB } })
    const readers = []
    for (let room = 0; room < 11; room++) {
      const author = await server.join(`room ${room}`, as(`author ${room}`))
      author.type('x')
      const reader = await server.join(`room ${room}`, as(room === 0 ? 'other' : 'slow'))
      readers.push(stopReading(reader))
      author.type('x'.repeat(220 * KiB))
      await server.clock.advance(200)
    }
    expect(readers.map(({ closed }) => closed?.reason)).toEqual([
      undefined,
      'too slow a reader: the user is past the limit of 2097152 unsent bytes',
      ...Array(9).fill(undefined),
    ])
  })

  test('P7: the server has a bound too, in which a message for many counts once', async () => {
    const server = bench({ limits: { memoryBytes: 276 * MiB, documentBytes: 4 * MiB } })
    async function fallBehind(room, count) {
      const author = await server.join(room)
      author.type('x')
      const readers = []
      for (let left = count; left > 0; left--) readers.push(stopReading(await server.join(room)))
      author.type('x'.repeat(3 * MiB))
      await server.clock.advance(500)
      return () => readers.filter(({ closed }) => closed).length
    }
    const dropped = [await fallBehind('crowd', 20)]
    for (const room of 'abc') dropped.push(await fallBehind(room, 1))
    expect(dropped.map((count) => count())).toEqual([0, 0, 0, 0])
    dropped.push(await fallBehind('d', 1))
    expect(dropped.map((count) => count())).toEqual([20, 0, 0, 0, 0])
  })
})

describe('large input', () => {
  const limits = { memoryBytes: 276 * MiB, documentBytes: 4 * MiB }

  test("P7: an upload past its user's share is refused, and another user's is not", async () => {
    const server = bench({ authorizer, limits })
    const clients = [
      await server.join('a', as('ada')),
      await server.join('b', as('ada')),
      await server.join('c', as('bo')),
    ]
    for (const { listener } of clients) listener.receiving(5 * MiB)
    expect(clients.map(({ closed }) => closed?.code)).toEqual([undefined, 1013, undefined])
    for (const client of clients) client.leave()
    expect(server.context.memory.transferBytes).toBe(0)
  })

  test("P7: past the server's bound the newest upload is refused, unless an older one is slow", async () => {
    const server = bench({ limits })
    const clients = [await server.join(), await server.join(), await server.join()]
    for (const { listener } of clients.slice(0, 2)) listener.receiving(7 * MiB)
    expect(clients.map(({ closed }) => closed?.code)).toEqual([undefined, 1013, undefined])
    await server.clock.advance(10_000)
    clients[2].listener.receiving(7 * MiB)
    expect(clients.map(({ closed }) => closed?.code)).toEqual([1013, 1013, undefined])
  })

  test("P4: a user's large edits take the workers one at a time, so another's does not wait for them all", async () => {
    const server = bench({ authorizer, workers: { delayMs: () => 100, mainWeight: 64 * KiB } })
    const clients = []
    for (const [room, user] of [...'aaaaab'].entries()) clients.push(await server.join(`room ${room}`, as(user)))
    for (const client of clients) client.type('x'.repeat(100 * KiB))
    await server.clock.advance(550)
    expect(clients.map(({ saved }) => saved)).toEqual([1, 0, 0, 0, 0, 1])
    await server.clock.advance(2000)
    expect(clients.map(({ saved }) => saved)).toEqual([1, 1, 1, 1, 1, 1])
  })
})

describe('while an edit is in a worker', () => {
  const slow = () => bench({ workers: { delayMs: () => 200, mainWeight: 64 * KiB } })

  test("its sender's presence goes on, and its events stay behind it", async () => {
    const server = slow()
    const [sender, other] = [await server.join(), await server.join()]
    sender.type('x'.repeat(100 * KiB))
    sender.show({ cursor: 1 }, 1)
    sender.say({ type: 'event', json: Buffer.from('1') })
    await server.clock.advance(150)
    expect([other.presence.size, other.text]).toEqual([1, ''])
    await server.clock.advance(500)
    expect(other.received.slice(-2).map(({ type }) => type)).toEqual(['update', 'event'])
  })

  test('P7: it counts against its user even after the connection was refused', async () => {
    const server = bench({ authorizer, workers: { delayMs: () => 500, mainWeight: 64 * KiB } })
    const first = await server.join('room', as('ada'))
    first.type('x'.repeat(200 * KiB))
    first.listener.receive(Uint8Array.of(0, 9))
    const second = await server.join('other', as('ada'))
    second.type('x'.repeat(200 * KiB))
    await server.clock.advance(50)
    expect([first.closed.code, second.paused]).toEqual([4400, true])
    expect(server.context.memory.transferBytes).toBeGreaterThan(400 * KiB)
    await server.clock.advance(3000)
    expect([second.saved, server.context.memory.transferBytes]).toEqual([1, 0])
  })

  test('P4: diffs for readers who have gone are not made', async () => {
    const server = slow()
    const author = await server.join()
    author.type('x'.repeat(100 * KiB))
    await server.clock.advance(1000)
    const stateVector = Y.encodeStateVector(new Map([[author.doc.clientID, 90 * KiB]]))
    const readers = []
    for (let left = 20; left > 0; left--) readers.push(await server.join())
    for (const reader of readers) reader.say({ type: 'step1', stateVector })
    for (const reader of readers) reader.leave()
    author.received.length = 0
    author.say({ type: 'step1', stateVector })
    await server.clock.advance(500)
    expect(author.received.map(({ type }) => type)).toEqual(['step2'])
  })

  test('P1: its sender may leave, and the server may drain', async () => {
    const server = slow()
    const sender = await server.join()
    sender.type('x'.repeat(100 * KiB))
    sender.type('!')
    sender.leave()
    await Promise.all([server.drain(100), server.clock.advance(3000)])
    expect(server.snapshotText().length).toBe(100 * KiB + 1)
  })
})

describe('memory', () => {
  const limits = { memoryBytes: 276 * MiB }

  test('P7: empty rooms make way for new ones, so making and leaving rooms from a template goes on', async () => {
    const server = bench({ limits })
    for (let room = 0; room < 60; room++) {
      const client = server.connect(`room ${room}`, { initial: long(MiB, 1_000_000) })
      await server.clock.advance(100)
      expect(client.text.length).toBe(MiB)
      client.leave()
    }
    expect(server.registry.size).toBeLessThan(40)
  })

  test('P7: once rooms in use fill it, a large one is refused by the name of the limit, and a small one is not', async () => {
    const server = bench({ limits })
    const clients = []
    for (let room = 0; room < 20; room++) {
      clients.push(server.connect(`room ${room}`, { initial: long(2 * MiB, 1_000_000) }))
      await server.clock.advance(100)
    }
    expect(clients.at(-1).closed).toEqual({ code: 1013, reason: 'the server is at its memory limit of 276 MiB' })
    const small = await server.join('small')
    for (const client of [small, clients[0]]) client.type('a')
    await server.clock.advance(100)
    expect([small.saved, clients[0].saved, server.failures]).toEqual([1, 1, []])
  })
})

test('a sender whose update follows a missing one is asked for what is missing, once', async () => {
  const server = bench()
  const [sender, other] = [await server.join(), await server.join()]
  const asked = () => sender.received.filter(({ type }) => type === 'step1')
  sender.say({ type: 'step2', update: Y.encodeStateAsUpdate(sender.doc) })
  const [first, ...later] = typed('abc', 1_000_000)
  for (const update of later) sender.edit(update)
  await server.clock.advance(50)
  expect([asked().length, other.text]).toEqual([2, ''])
  sender.say({ type: 'step2', update: Y.diffUpdate(first, asked()[1].stateVector) })
  await server.clock.advance(50)
  expect([asked().length, other.text]).toEqual([2, 'abc'])
})
