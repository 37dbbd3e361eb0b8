// Races that chance rarely stages, played step by step.
import { expect, onTestFinished, test } from 'vitest'
import { decodeHandover } from '../../storage/formats/handover.ts'
import { sleep } from '../../support/clock.ts'
import { ServiceError } from '../../support/errors.ts'
import { World } from './world.ts'

const never = () => new Promise(() => {})

/** Three servers, of which the first `holders` each have a client in one room. */
async function staged(holders) {
  const world = new World(1)
  onTestFinished(() => expect(world.ledger.violations).toEqual([]))
  const { servers } = world
  const clients = []
  for (const server of servers.slice(0, holders)) {
    clients.push(world.connect('room', { server }))
    await world.clock.advance(500)
  }
  const pass = (ms) => world.clock.advance(ms)
  /** Until the holders no longer watch the snapshot closely. */
  const calmDown = () => pass(35_000)
  return { world, servers, clients, pass, calmDown }
}

test('P2: a published entry is lost, and nobody edits again', async () => {
  const { servers, clients, pass, calmDown } = await staged(2)
  await calmDown()
  servers[1].deaf = true
  clients[0].add()
  await pass(3500)
  expect(clients[1].content).toBe('1.0')
})

test('P2: a server cut off from Redis checkpoints an edit, and the journal never changes', async () => {
  const { world, servers, clients, pass, calmDown } = await staged(2)
  await calmDown()
  servers[0].cutOff('redis')
  clients[0].add()
  await pass(3000)
  expect(clients[0].saved.size).toBe(1)
  await pass(28_000)
  expect([clients[1].content, world.ledger.of('room').journalled.size]).toEqual(['1.0', 0])
})

test('P2: what one holder finds in the snapshot alone, the others have soon after', async () => {
  const { world, servers, clients, pass, calmDown } = await staged(3)
  await calmDown()
  servers[0].cutOff('redis')
  clients[0].add()
  await pass(3000)
  clients[0].leave()
  servers[0].kill()
  world.connect('room', { server: servers[1] })
  await pass(1000)
  expect(clients.map((client) => client.content)).toEqual(['1.0', '1.0', '1.0'])
})

test('P1: an edit handed over by a peer that then dies is not saved until it is stored', async () => {
  const { world, servers, clients, pass } = await staged(1)
  const [writer] = clients
  servers[0].intercept.append = never
  writer.add()
  await pass(100)
  let allow = null
  const allowed = new Promise((resolve) => {
    allow = resolve
  })
  servers[1].intercept.append = (append) => allowed.then(append)
  writer.move(servers[1])
  servers[0].intercept.writeSnapshot = never
  await pass(1500)
  servers[0].kill()
  await pass(3000)
  expect([world.loads.peer, writer.isSynced, writer.saved.size]).toEqual([1, true, 0])
  allow()
  await pass(100)
  expect([writer.saved.size, world.ledger.inStores('room')]).toEqual([1, expect.arrayContaining(['+1:0'])])
})

test('P1: a failover drops a confirmed append before its echo arrives', async () => {
  const { world, servers, clients, pass } = await staged(2)
  for (const server of servers) server.deaf = true
  clients[0].add()
  await pass(50)
  expect(world.ledger.inStores('room')).toEqual(['+1:0'])
  world.failOverRedis(50)
  expect([world.ledger.inStores('room'), clients[0].saved.size]).toEqual([[], 0])
  for (const server of servers) server.deaf = false
  await pass(500)
  expect([world.ledger.inStores('room'), clients[0].saved.size, clients[1].content]).toEqual([['+1:0'], 1, '1.0'])
})

test('P1: two servers checkpoint one room, and the snapshot holds both', async () => {
  const { world, servers, clients, pass } = await staged(2)
  for (const server of servers) server.cutOff('redis')
  for (const client of clients) client.add()
  await pass(3000)
  expect([...world.ledger.of('room').snapshotted].sort()).toEqual(['+1:0', '+2:0'])
})

test('P3: after a flush, a room whose holder is silent is refused, not served stale', async () => {
  const { world, servers, clients, pass } = await staged(1)
  clients[0].add()
  await pass(100)
  servers[0].pause()
  world.flushRedis()
  const latecomer = world.connect('room', { server: servers[1] })
  await pass(8000)
  expect([latecomer.isSynced, new Set(latecomer.closes)]).toEqual([false, new Set([1013])])
  servers[0].resume()
  await pass(2500)
  expect(latecomer.content).toBe('1.0')
})

test('P2: a room whose holder died before its first append opens once the lease has ended', async () => {
  const { world, servers, pass } = await staged(0)
  servers[0].cutOff('append')
  const author = world.connect('room', { server: servers[0] })
  await pass(500)
  author.add()
  await pass(3000)
  servers[0].kill()
  author.move(servers[1])
  await pass(8000)
  expect([author.isSynced, new Set(author.closes)]).toEqual([false, new Set([1013])])
  await pass(9000)
  expect([author.isSynced, author.content]).toEqual([true, '1.0'])
})

test('P1: an edit is saved while the journal takes appends and cannot be read', async () => {
  const { servers, clients, pass } = await staged(1)
  servers[0].deaf = true
  servers[0].intercept.readJournal = () => Promise.reject(new ServiceError('down'))
  for (const count of [1, 2]) {
    clients[0].add()
    await pass(2000)
    expect(clients[0].saved.size).toBe(count)
  }
})

test('P7: through a long outage of Redis, a server keeps only what the last checkpoint lacks', async () => {
  const { servers, clients, pass } = await staged(2)
  servers[0].cutOff('redis')
  for (let second = 0; second < 120; second++) {
    clients[0].add()
    await pass(1000)
  }
  expect(decodeHandover(servers[0].registry.peek('room').replica.handOver()).unseen.length).toBeLessThan(4)
  servers[0].reconnect('redis')
  await pass(5000)
  expect(clients[1].map.size).toBe(120)
})

test('presence crosses servers only while another holds the room, and ends with its server', async () => {
  const { world, servers, clients, pass, calmDown } = await staged(1)
  await calmDown()
  expect(world.signals).toBe(0)
  const other = world.connect('room', { server: servers[1] })
  await pass(500)
  expect([[...clients[0].others], [...other.others]]).toEqual([[2], [1]])
  await calmDown()
  expect([...clients[0].others]).toEqual([2])
  servers[1].kill()
  await pass(25_000)
  const signals = world.signals
  await calmDown()
  expect([[...clients[0].others], world.signals]).toEqual([[], signals])
})

test('P3: a room from a peer that is behind the journal is neither served blank nor created twice', async () => {
  const { world, servers, clients, pass } = await staged(2)
  servers[0].cutOff('redis')
  clients[1].add()
  await pass(100)
  servers[2].intercept.holders = async () => [servers[0]]
  servers[2].intercept.readJournal = (read) => sleep(world.clock, 200).then(read)
  const latecomer = world.connect('room', { server: servers[2], creates: true })
  while (!latecomer.isSynced) await pass(1)
  expect(latecomer.content).toBe('2.0')
})

test('after a flush while S3 is down, a room works, without reading its journal over and over', async () => {
  const { world, servers, clients, pass } = await staged(2)
  let reads = 0
  servers[0].intercept.readJournal = (read) => ++reads && read()
  for (const server of servers) server.cutOff('s3')
  world.flushRedis()
  for (let second = 0; second < 60; second++) {
    clients[second % 2].add()
    await pass(1000)
  }
  expect(clients.map((client) => client.map.size)).toEqual([60, 60])
  expect(reads).toBeLessThan(10)
  world.heal()
  await pass(5000)
  expect(clients.map((client) => client.saved.size)).toEqual([30, 30])
})

test('P7: rooms that nobody edited unload while the journal refuses writes', async () => {
  const { world, servers, pass } = await staged(0)
  servers[0].cutOff('append')
  const visitor = world.connect('room', { server: servers[0] })
  await pass(1000)
  expect(visitor.isSynced).toBe(true)
  visitor.leave()
  await pass(21_000)
  expect(servers[0].registry.size).toBe(0)
})
