import { describe, expect, test } from 'vitest'
import { bench } from '../../testing/bench.ts'
import { LoadEstimate } from './load-estimate.ts'

const ofType = (client, type) => client.received.filter((message) => message.type === type)

describe('a tick', () => {
  test("keeps only each user's latest presence, and spares a lone speaker its echo", async () => {
    const server = bench()
    const [mover, watcher] = [await server.join(), await server.join()]
    for (let x = 1; x <= 10; x++) mover.show({ x }, x)
    mover.type('a')
    await server.clock.advance(50)
    expect([ofType(watcher, 'awareness').length, watcher.presence.get(mover.doc.clientID)]).toEqual([1, { x: 10 }])
    expect([ofType(mover, 'awareness'), ofType(mover, 'update')]).toEqual([[], []])
  })

  test("merges a crowd's edits into one update, and appends them as one entry", async () => {
    const server = bench()
    const crowd = Array.from({ length: 20 }, () => server.connect())
    await server.clock.advance(50)
    for (const client of crowd) client.type('x')
    await server.clock.advance(50)
    expect(crowd.map((client) => [client.text.length, ofType(client, 'update').length])).toEqual(
      Array(20).fill([20, 1]),
    )
    expect(server.journal.entries('room')).toHaveLength(1)
  })

  test('holds presence to a budget, and everyone still gets a turn', async () => {
    const server = bench()
    const crowd = Array.from({ length: 10 }, () => server.connect())
    const watcher = await server.join()
    for (const client of crowd) client.show({ padding: 'x'.repeat(60_000) }, 1)
    await server.clock.advance(10)
    expect(watcher.presence.size).toBe(2)
    await server.clock.advance(600)
    expect(watcher.presence.size).toBe(10)
  })

  test('sends an event to everyone but its sender', async () => {
    const server = bench()
    const clients = [await server.join(), await server.join(), await server.join()]
    for (const at of [0, 1]) clients[at].say({ type: 'event', json: Buffer.from(`${at}`) })
    await server.clock.advance(50)
    expect(clients.map((client) => ofType(client, 'event').map(({ event }) => event))).toEqual([[1], [0], [0, 1]])
  })
})

describe('under load', () => {
  /** Has the movers move for a second, and gives how long the presence of a pair's one then takes to reach the other. */
  async function waitBeside(server, movers, [mover, watcher]) {
    for (let clock = 1; clock <= 100; clock++) {
      for (const client of movers) client.show({ clock }, clock)
      await server.clock.advance(10)
    }
    mover.show({ last: true }, 1000)
    let waitedMs = 0
    for (; !watcher.presence.get(mover.doc.clientID)?.last && waitedMs < 1000; waitedMs++) await server.clock.advance(1)
    return waitedMs
  }

  test("P4: a crowd gathers its own output, and another room's does not wait for it", async () => {
    const server = bench()
    const crowd = Array.from({ length: 20 }, () => server.connect('crowd'))
    const pair = [await server.join('quiet'), await server.join('quiet')]
    expect(await waitBeside(server, crowd, pair)).toBe(1)
    expect(ofType(crowd[0], 'awareness').length).toBeLessThan(40)
  })

  test("the load of a burst is forgotten, and a lone editor's saves do not wait for it", async () => {
    const server = bench()
    const crowd = Array.from({ length: 20 }, () => server.connect())
    await server.clock.advance(50)
    const [editor, ...others] = crowd
    const savedAfterMs = async () => {
      const start = server.clock.now()
      editor.type('x')
      while (editor.saved < editor.sent) await server.clock.advance(1)
      return server.clock.now() - start
    }
    const beforeBurst = await savedAfterMs()
    expect(await waitBeside(server, others, crowd)).toBeGreaterThan(1)
    for (const client of others) client.leave()
    await server.clock.advance(60_000)
    expect(await savedAfterMs()).toBe(beforeBurst)
  })

  test('a load estimate falls while nothing is added', () => {
    const load = new LoadEstimate()
    load.add(10_000, 0)
    expect([load.add(10_000, 200), load.levelAt(60_000)]).toEqual([1, 0])
  })

  test('many busy rooms make presence wait, within a bound', async () => {
    const server = bench()
    const movers = Array.from({ length: 120 }, (_, at) => server.connect(`room ${at % 30}`))
    const waitedMs = await waitBeside(server, movers, [await server.join('quiet'), await server.join('quiet')])
    expect(waitedMs).toBeGreaterThan(50)
    expect(waitedMs).toBeLessThanOrEqual(110)
  })

  test('many busy rooms make an edit wait one tick at most, and an event that follows it does not pass it', async () => {
    const server = bench()
    const movers = Array.from({ length: 120 }, (_, at) => server.connect(`room ${at % 30}`))
    const [editor, watcher] = [await server.join('quiet'), await server.join('quiet')]
    await waitBeside(server, movers, [editor, watcher])
    for (let clock = 101; clock <= 110; clock++) {
      for (const client of movers) client.show({ clock }, clock)
      watcher.received.length = 0
      editor.type('x')
      editor.say({ type: 'event', json: Buffer.from('1') })
      await server.clock.advance(11)
      expect(watcher.received.map(({ type }) => type)).toEqual(['update', 'event'])
    }
  })
})

describe('presence', () => {
  test('an entry under another id is ignored, and a claimed identity is overwritten', async () => {
    const server = bench()
    const [owner, forger, watcher] = [await server.join(), await server.join(), await server.join()]
    owner.show({ name: 'own' }, 1)
    forger.show({ name: 'forged' }, 9, owner.doc.clientID)
    forger.show({ symphony: { user: 'admin' } }, 1)
    await server.clock.advance(50)
    expect(watcher.presence.get(owner.doc.clientID)).toEqual({ name: 'own' })
    expect(watcher.presence.get(forger.doc.clientID)).toEqual({ symphony: { user: null, info: null, access: 'write' } })
  })

  test('a client that is back before its old connection has died keeps its presence', async () => {
    const server = bench()
    const [old, watcher] = [await server.join(), await server.join()]
    const clientId = old.doc.clientID
    old.show({ line: 'old' }, 1)
    ;(await server.join('room', { clientId })).show({ line: 'new' }, 2)
    old.leave()
    await server.clock.advance(50)
    expect(watcher.presence.get(clientId)).toEqual({ line: 'new' })
  })

  test('P4: a state that is not an object closes its sender and reaches nobody', async () => {
    const server = bench()
    const [sender, watcher] = [await server.join(), await server.join()]
    sender.show(5, 1)
    await server.clock.advance(50)
    expect([sender.closed.code, watcher.closed, watcher.presence.get(sender.doc.clientID)]).toEqual([4400, null, null])
  })
})

test('P4: a reader is closed past the limit, which one large message does not count towards', async () => {
  const server = bench({ limits: { unsentBytes: 1000 } })
  const [writer, reader] = [await server.join(), await server.join()]
  const typeWith = async (queuedBytes, text) => {
    reader.queuedBytes = queuedBytes
    writer.type(text)
    await server.clock.advance(50)
    return reader.closed?.code
  }
  expect(await typeWith(0, 'x'.repeat(5000))).toBeUndefined()
  expect(await typeWith(5900, 'x')).toBeUndefined()
  expect(await typeWith(6100, 'x')).toBe(1013)
  expect(writer.closed).toBeNull()
})
