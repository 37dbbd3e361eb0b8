import { randomUUID } from 'node:crypto'
import { expect, test } from 'vitest'
import { AWKWARD_ROOM_NAMES } from './room-names.ts'

/**
 * What every `Peers` must do. `start` gives one more server: `{ peers, rooms, close }`, where `rooms` maps the names
 * that it has loaded to what it hands over.
 */
export function peersContract(start) {
  const holdersOf = (server, room) => expect.poll(() => server.peers.holders(room))

  test('a room that nobody opened has no holders', async () => {
    const { peers } = await start()
    peers.deregister('never registered')
    expect(await peers.holders(randomUUID())).toEqual([])
  })

  test('a server is never among its own holders', async () => {
    const [server, room] = [await start(), randomUUID()]
    server.peers.register(room)
    await holdersOf(await start(), room).toHaveLength(1)
    expect(await server.peers.holders(room)).toEqual([])
  })

  test('registering and deregistering take effect in order', async () => {
    const [a, b, kept, left] = [await start(), await start(), randomUUID(), randomUUID()]
    a.peers.register(left)
    await holdersOf(b, left).toHaveLength(1)
    for (const step of ['register', 'deregister', 'register']) a.peers[step](kept)
    for (const step of ['deregister', 'register', 'deregister']) a.peers[step](left)
    await holdersOf(b, left).toEqual([])
    await holdersOf(b, kept).toHaveLength(1)
  })

  test('P3: each holder hands over the room, or says that it has not loaded it', async () => {
    const [a, b, c, room] = [await start(), await start(), await start(), randomUUID()]
    a.rooms.set(room, Buffer.alloc(5 * 2 ** 20, 7))
    for (const { peers } of [a, b]) peers.register(room)
    await holdersOf(c, room).toHaveLength(2)
    const answers = await Promise.all((await c.peers.holders(room)).map((peer) => c.peers.fetch(peer, room)))
    expect(answers.map((bytes) => bytes && Buffer.compare(bytes, a.rooms.get(room))).sort()).toEqual([0, null])
  })

  test('P4: every name is a room of its own', async () => {
    const [a, b] = [await start(), await start()]
    for (const room of AWKWARD_ROOM_NAMES) a.rooms.set(room, Buffer.from(room))
    for (const room of AWKWARD_ROOM_NAMES) {
      expect(await b.peers.holders(room), room).toEqual([])
      a.peers.register(room)
      await holdersOf(b, room).toHaveLength(1)
      const [holder] = await b.peers.holders(room)
      expect(Buffer.from(await b.peers.fetch(holder, room)).toString()).toBe(room)
    }
  })

  test('P3: a server that has stopped holds nothing at once, and is silent', async () => {
    const [a, b, room] = [await start(), await start(), randomUUID()]
    a.peers.register(room)
    await holdersOf(b, room).toHaveLength(1)
    const [holder] = await b.peers.holders(room)
    await a.close()
    expect(await b.peers.holders(room)).toEqual([])
    await expect(b.peers.fetch(holder, room)).rejects.toThrow()
  })
}
