import { Symphony } from '@symphony/node'
import { INSTALL_TIMEOUT_MS } from '@symphony/testkit'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { all, write } from '../backend/testing/backend.ts'
import { testCluster } from '../testing/services.ts'
import { enter, lockBehaviour } from './lock.ts'

function withCluster(routing) {
  const site = { at: (number) => site.cluster.servers[number % 2] }
  beforeAll(async () => {
    const env = { SYMPHONY_ROUTING: String(routing) }
    site.cluster = await testCluster({ env })
    site.backends = site.cluster.servers.map(({ url }) => new Symphony({ url, timeoutMs: 60_000, retries: 10 }))
  }, INSTALL_TIMEOUT_MS)
  afterAll(() => site.cluster?.stop())
  lockBehaviour((name) => ({ backend: site.backends[0], name, at: site.at }))
  return site
}

describe('with routing', () => {
  const site = withCluster(true)

  test('settings outlive the servers and the catalog', async () => {
    const { cluster, backends } = site
    const listed = async () => (await all(backends[1].rooms({ metadata: { owner: 'ada' } }))).map(({ id }) => id)
    await write(backends[0], 'kept', 'text')
    await backends[1].updateRoom('kept', { locked: true, metadata: { owner: 'ada' } })
    await expect.poll(listed).toEqual(['kept'])
    await Promise.all(cluster.servers.map((server) => server.stop()))
    await cluster.postgres.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public', cluster.name)
    await cluster.servers[1].restart()
    await expect(write(backends[1], 'kept', 'more')).rejects.toMatchObject({ code: 'room_locked' })
    await expect.poll(listed).toEqual(['kept'])
  })
})

describe('with several holders', () => {
  const site = withCluster(false)

  test('changes that race through both servers all hold', async () => {
    const { backends } = site
    await backends[0].createRoom('raced')
    const metadata = Object.fromEntries([...'abcdefghijkl'].map((key, at) => [key, at]))
    await Promise.all(
      Object.entries(metadata).map(([key, at]) => backends[at % 2].updateRoom('raced', { metadata: { [key]: at } })),
    )
    for (const backend of backends) expect((await backend.getRoom('raced')).metadata).toEqual(metadata)
    await expect.poll(async () => (await backends[0].listRooms({ metadata })).rooms).toMatchObject([{ id: 'raced' }])
  })

  test('a holder that was frozen through a lock takes nothing that was sent to it after the answer', async () => {
    const [backend] = site.backends
    const frozen = site.at(1)
    await write(backend, 'frozen', 'saved')
    const writer = await enter(frozen, 'frozen')
    process.kill(frozen.pid, 'SIGSTOP')
    onTestFinished(() => void process.kill(frozen.pid, 'SIGCONT'))
    await backend.updateRoom('frozen', { locked: true })
    writer.room.doc.getText('text').insert(0, 'late ')
    const outcome = writer.room.saved().catch(({ code }) => code)
    await new Promise((resolve) => setImmediate(resolve))
    process.kill(frozen.pid, 'SIGCONT')

    expect(await outcome).toBe('read_only')
    for (const each of site.backends) expect(await each.getJson('frozen')).toEqual({ text: 'saved' })
  })
})
