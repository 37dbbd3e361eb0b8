import { Symphony } from '@symphony/node'
import { tempDir, until } from '@symphony/testkit'
import { test } from 'vitest'
import * as Y from 'yjs'
import { all, guardedServer, write } from '../backend/testing/backend.ts'
import { everything } from '../backend/testing/everything.ts'
import { runHere } from '../testing/run-here.ts'
import { stockProvider, upgradeStatus } from '../testing/stock-client.ts'
import { sign } from '../testing/tokens.ts'
import { typed } from '../testing/updates.ts'
import { WITH_TOKENS } from './testing/backend.ts'
import { withStages } from './testing/stage.ts'
import { Traffic } from './testing/traffic.ts'

const stageCluster = withStages('minio')

test('a backup taken under traffic from an embedded server gives the same rooms, versions and refusals in a cluster', {
  timeout: 240_000,
}, async (context) => {
  const { expect } = context
  const stage = await stageCluster(context, WITH_TOKENS)
  const { servers, cluster, knock } = stage
  const { secret } = cluster
  const { server: source } = await guardedServer({ SYMPHONY_SECRET: secret })
  const backend = new Symphony({ url: source.url, secret })
  const tokenOf = (sub: string) => sign({ sub, rooms: { '*': 'write' } }, { secret })
  const token = tokenOf('ada')

  // Each of these rooms has a past, and a copy from it.
  const copies = {}
  for (const room of ['still/deleted', 'still/again', 'still/compacted', 'still/both', 'still/plain']) {
    await write(backend, room, 'OLD')
    await backend.createVersion(room, { name: 'Première 日本' })
    copies[room] = await backend.getUpdate(room)
  }
  for (const room of ['still/deleted', 'still/again', 'still/both']) await backend.deleteRoom(room)
  for (const room of ['still/again', 'still/both']) await backend.createRoom(room, typed('new')[0])
  for (const room of ['still/compacted', 'still/both']) await backend.compactRoom(room)
  for (const room of ['still/again', 'still/compacted', 'still/both', 'still/plain']) {
    await write(backend, room, ', more')
    await backend.createVersion(room, { name: 'Second' })
    await write(backend, room, ', last')
  }
  await backend.createRoom('still/empty')
  const [missing, waiting] = typed('came late', ', waited')
  const sender = await stage.join(source, 'still/waiting', { token })
  sender.send({ type: 'update', update: waiting })
  await sender.saved()

  const revoked = { everywhere: tokenOf('eve'), inOne: tokenOf('bo'), byPattern: tokenOf('cy') }
  await Promise.all([
    backend.revoke({ user: 'eve' }),
    backend.revoke({ user: 'bo', room: 'still/plain' }),
    backend.revoke({ user: 'cy', room: 'still/c*' }),
  ])
  const tokens = { ...revoked, issuedSince: tokenOf('eve') }

  async function sdk(server, room, hello) {
    const client = await knock(server, room, hello)
    return client.sync().then(
      () => 'in',
      async () => Object.values(await client.closed).join(' '),
    )
  }

  async function stock({ url }, room, copy) {
    const path = `${encodeURIComponent(room)}?token=${token}`
    const status = await upgradeStatus(url, path)
    if (status !== 101) return status
    const doc = new Y.Doc()
    Y.applyUpdate(doc, copy)
    const provider = stockProvider(url, path, doc)
    let refusal = null
    provider.on('connection-close', (event) => {
      refusal ??= event?.code
    })
    return until('an answer', () => refusal ?? (provider.synced && 'in')).finally(() => doc.destroy())
  }

  async function answers(server) {
    const found = {}
    for (const [room, copy] of Object.entries(copies)) {
      found[`SDK in ${room}`] = await sdk(server, room, { token, generation: 0 })
      found[`stock in ${room}`] = await stock(server, room, copy)
    }
    for (const [name, token] of Object.entries(tokens)) {
      const inRooms = ['still/plain', 'still/compacted'].map((room) => sdk(server, room, { token }))
      found[name] = (await Promise.all(inRooms)).map((answer) => answer.slice(0, 4))
    }
    return found
  }

  const refusals = await answers(source)
  expect(refusals).toEqual({
    'SDK in still/deleted': '4410 the room was deleted',
    'SDK in still/again': '4410 the room was deleted',
    'SDK in still/compacted': '4410 the room was compacted',
    'SDK in still/both': '4410 the room was deleted',
    'SDK in still/plain': 'in',
    'stock in still/deleted': 410,
    'stock in still/again': 4410,
    'stock in still/compacted': 4410,
    'stock in still/both': 4410,
    'stock in still/plain': 'in',
    everywhere: ['4403', '4403'],
    inOne: ['4403', 'in'],
    byPattern: ['in', '4403'],
    issuedSince: ['in', 'in'],
  })

  // People type, and a backend keeps versions, and compacts, deletes and creates a room, until the export has ended.
  const traffic = new Traffic({ ...stage, join: (server, room) => stage.join(server, room, { token }) }, [source])
  await traffic.flows()
  let isExporting = true
  async function churn() {
    for (let round = 0; isExporting; round++) {
      await backend.createRoom('churn', typed(`life ${round}`)[0])
      await backend.createVersion('churn', { name: `life ${round}` })
      await backend.compactRoom('churn')
      if (round < 20) await backend.createVersion('shared', { name: `round ${round}` })
      await backend.deleteRoom('churn')
    }
  }
  const churning = churn()
  await until('a first version', async () => (await backend.listVersions('shared')).versions.length > 0)
  const savedBefore = await everything(backend, 'own')
  const folder = tempDir()
  const command = (name, { url }) => runHere([name, folder, '--url', url], { SYMPHONY_SECRET: secret })
  const done = { code: 0, output: expect.stringMatching(/With \d+ versions, \d deleted rooms? and 3 revocations/) }
  const exported = await command('export', source)
  isExporting = false
  await churning
  expect(exported).toEqual(done)
  // These edits are in no backup yet.
  await traffic.flows()
  traffic.endWithDeletions()
  await traffic.saved()

  expect(await command('import', servers[0])).toEqual(done)
  const moved = new Symphony({ url: servers[1].url, secret })
  const imported = await everything(moved)
  const still = Object.entries(imported).filter(([id]) => id.startsWith('still/'))
  expect(Object.fromEntries(still)).toEqual(await everything(backend, 'still/'))
  const hasAll = (clocks, of) => [...of].every(([writer, clock]) => clocks.get(writer) >= clock)
  expect(hasAll(imported['own-0'].clocks, savedBefore['own-0'].clocks)).toBe(true)
  expect(imported.shared.versions.length).toBeGreaterThan(0)
  for (const version of imported.shared.versions) expect(hasAll(imported.shared.clocks, version.clocks)).toBe(true)
  for (const { content } of imported.churn.versions ?? []) expect(content).toEqual(imported.churn.content)
  for (const server of servers) expect(await answers(server)).toEqual(refusals)
  const listed = async (of) => (await all(of.rooms({ prefix: 'still/' }))).map((r) => [r.id, r.createdAt, r.updatedAt])
  await expect.poll(() => listed(moved), { timeout: 20_000 }).toEqual(await listed(backend))

  // It all comes from the cluster's stores, and a second import changes none of it.
  await Promise.all(servers.map((server) => server.restart()))
  expect(await command('import', servers[1])).toEqual(done)
  expect(await everything(moved)).toEqual(imported)
  expect(await answers(servers[0])).toEqual(refusals)

  // Now that the writers have stopped, another round brings the rest.
  expect(await command('export', source)).toEqual(done)
  expect(await command('import', servers[0])).toEqual(done)
  const undated = (rooms) =>
    Object.entries(rooms).map(([id, room]) => [id, room.content ? { ...room, updatedAt: 0 } : room])
  expect(new Map(undated(await everything(moved)))).toEqual(new Map(undated(await everything(backend))))
  for (const room of traffic.rooms)
    expect(traffic.losses(room, await stage.join(servers[1], room, { token }))).toEqual([])

  await moved.applyUpdate('still/waiting', missing)
  await expect.poll(() => moved.getJson('still/waiting')).toEqual({ text: 'came late, waited' })
  for (const [at, text] of ['OLD, more', 'OLD'].entries()) {
    await moved.restoreVersion('still/compacted', imported['still/compacted'].versions[at].id)
    expect(await moved.getJson('still/compacted')).toEqual({ text })
  }
})
