import { callDynamoDb, until } from '@symphony/testkit'
import { expect, test } from 'vitest'
import { openCluster } from '../../../server/src/cluster/backend.ts'
import { SERVER_HEADER } from '../../../server/src/cluster/peer/protocol.ts'
import { configFrom } from '../../../server/src/options.ts'
import { decodeHandover } from '../../../server/src/storage/formats/handover.ts'
import { journalKey } from '../../../server/src/storage/redis/keys.ts'
import { openEmbedded } from '../../../server/src/storage/sqlite/backend.ts'
import { serveHttp } from '../../../server/src/testing/local-services.ts'
import { join, knock } from '../testing/harness.ts'
import { dumpRedis, dumpTable, loadRedis } from './testing/dumps.ts'
import { collect, contentOfUpdate, fixture, fromBase64, SECRET, THIS_RELEASE } from './testing/releases.ts'
import { start } from './testing/stores.ts'

const REFUSAL = /has format 99, and this release reads up to \d+: upgrade Symphony/
/** After its format, a newer release may write anything. */
const NEWER_SNAPSHOT = Buffer.from('SYMS\x63 of the future')
const NEWER_ENTRY = Buffer.from('\x63 of the future')
const EAGER = { sweepMs: 500, lingerMs: 50, checkpointMs: 50, checkMs: 500, settleMs: 2000 }

/** Reaches the stores without room logic. */
async function inStores(options, work) {
  const config = configFrom({ secret: SECRET, ...options })
  const backend = await (config.cluster
    ? openCluster(config.cluster, config)
    : openEmbedded(config.dataDir, config.logger))
  return work(backend).finally(() => backend.close())
}

async function replaceSnapshot({ snapshots }, room) {
  await snapshots.write(room, NEWER_SNAPSHOT, (await snapshots.read(room, null))?.version ?? null)
}

const helloTo = async ({ symphony }) => ({ token: await symphony.token({ user: 'ada', admin: true }) })
const hasLogged = ({ log }, room) => log.some((line) => JSON.parse(line).room === room && REFUSAL.test(line))

/** What either store does with rooms that only a later release can read. */
export function newerRooms(setUp) {
  test('P3: a snapshot, a journal entry and a version are refused, and outlast sweeps, writes and a stop', async () => {
    const { options, expected, redis } = await setUp()
    const [versioned, bySnapshot, byEntry] = expected.journaled
    const life = { room: versioned, generation: 0 }
    const held = async ({ journal, snapshots, versions }) => ({
      journals: await Promise.all([bySnapshot, byEntry].map((room) => journal.read(room, null))),
      snapshots: await Promise.all([bySnapshot, byEntry].map((room) => snapshots.read(room, null))),
      version: await versions.read(life, 'newer'),
    })
    const before = await inStores(options, async (stores) => {
      const [{ payload }] = await stores.journal.read(byEntry, null)
      for (const entry of [NEWER_ENTRY, payload]) await stores.journal.append(byEntry, entry)
      await replaceSnapshot(stores, bySnapshot)
      await stores.versions.write(life, { id: 'newer', name: 'Newer', createdAt: 1, sizeBytes: 1 }, NEWER_SNAPSHOT)
      return held(stores)
    })
    // As a while later, when no journal counts as held any more.
    if (redis) await loadRedis(redis, await dumpRedis(redis))

    const site = await start({ ...options, timings: EAGER })
    const { symphony } = site
    for (const room of [bySnapshot, byEntry]) await expect.poll(() => hasLogged(site, room)).toBe(true)
    for (const room of [bySnapshot, byEntry]) {
      const client = await knock(site, room, await helloTo(site))
      client.text.insert(0, 'scribble')
      expect(await client.closed).toEqual({ code: 1013, reason: expect.stringMatching(REFUSAL) })
      await expect(symphony.getUpdate(room)).rejects.toThrow(REFUSAL)
      await expect(symphony.applyUpdate(room, fromBase64(expected.parked.missing))).rejects.toThrow(REFUSAL)
      await expect(symphony.createRoom(room)).rejects.toThrow(REFUSAL)
      await expect(symphony.deleteRoom(room)).rejects.toThrow(REFUSAL)
    }
    await expect(symphony.getVersionUpdate(versioned, 'newer')).rejects.toThrow(REFUSAL)
    await expect(symphony.restoreVersion(versioned, 'newer')).rejects.toThrow(REFUSAL)
    expect(contentOfUpdate(await symphony.getUpdate(versioned))).toEqual(expected.rooms[versioned].content)
    // So that an export fails on them rather than leaves them out.
    expect(await collect(symphony.storedRooms())).toHaveLength(Object.keys(expected.rooms).length)
    await site.close()

    expect(await inStores(options, held)).toEqual(before)
    for (const room of redis ? [bySnapshot, byEntry] : [])
      expect(await redis.command('PTTL', journalKey(room))).toBe('-1')
  })
}

/** What a server does beside servers of a later release. */
export function newerCluster(setUp) {
  test('an entry and a snapshot that arrive in open rooms close them, and outlast a stop', async () => {
    const { options, expected, redis } = await setUp()
    const [, bySnapshot, byEntry] = expected.journaled
    const site = await start({ ...options, timings: { ...EAGER, checkpointMs: 600_000 } })
    const closes = []
    for (const room of [bySnapshot, byEntry]) {
      // The sweep goes first, or its checkpoint could take in the edit that only the journal is to have.
      await expect.poll(() => redis.command('PTTL', journalKey(room))).not.toBe('-1')
      const client = await join(site, room, await helloTo(site))
      void client.closed.then((close) => closes.push(close))
      client.text.insert(0, 'unique ')
      await client.saved()
    }
    await inStores(options, async (stores) => {
      await stores.journal.append(byEntry, NEWER_ENTRY)
      await replaceSnapshot(stores, bySnapshot)
    })
    // A newcomer has the snapshot compared.
    await knock(site, bySnapshot, await helloTo(site))
    await expect.poll(() => closes).toEqual(Array(2).fill({ code: 1013, reason: expect.stringMatching(REFUSAL) }))
    await site.close()

    await inStores(options, async ({ journal, snapshots }) => {
      expect((await journal.read(byEntry, null)).map(({ payload }) => payload)).toContainEqual(NEWER_ENTRY)
      expect(Buffer.from((await snapshots.read(bySnapshot, null)).bytes)).toEqual(NEWER_SNAPSHOT)
      expect((await journal.read(bySnapshot, null)).some(({ payload }) => payload.includes('unique'))).toBe(true)
    })
    for (const room of [bySnapshot, byEntry]) expect(await redis.command('PTTL', journalKey(room))).toBe('-1')
  })

  test("a peer's handover and directory rows are refused, and the rooms open from the stores", async () => {
    const { options, expected, name, moto } = await setUp()
    const [byClaim, byLease, byHandover] = expected.journaled
    // It begins with its own format, the snapshot's and the journal's.
    const handovers = [0, 1, 2].map((at) => fromBase64(fixture(THIS_RELEASE, 'peer').handover).fill(99, at, at + 1))
    for (const handover of handovers) expect(() => decodeHandover(handover)).toThrow(REFUSAL)
    const asked = []
    const peer = await serveHttp(({ url }, response) => {
      asked.push(url)
      response.writeHead(200, { [SERVER_HEADER]: 'live', 'content-length': handovers[0].length }).end(handovers[0])
    })
    const row = (pk, sk, more) => ({ pk: { S: pk }, sk: { S: sk }, later: { S: 'an unknown attribute' }, ...more })
    const lease = { address: { S: peer.address }, leaseUntil: { N: String(Date.now() + 60_000) } }
    const format = { N: '99' }
    const rows = [
      row(`room#${byClaim}`, 'gone', { serial: { N: '1' }, format }),
      row(`room#${byLease}`, 'newer', { serial: { N: '1' } }),
      row('server#newer', 'lease', { format }),
      row(`room#${byHandover}`, 'live', { serial: { N: '1' } }),
      row('server#live', 'lease', lease),
    ]
    for (const Item of rows) await callDynamoDb(moto, 'PutItem', { TableName: name, Item })

    // A server gives the directory a second, and then opens the room without it.
    const log = await until(
      'a start at which the directory answers in time',
      async () => {
        asked.length = 0
        const site = await start(options)
        for (const room of expected.journaled) {
          expect(contentOfUpdate(await site.symphony.getUpdate(room))).toEqual(expected.rooms[room].content)
        }
        await site.close()
        return !site.log.some((line) => /DynamoDB.*no answer/.test(line)) && site.log.join('')
      },
      120_000,
    )
    expect(asked).toEqual([expect.stringContaining('/peer/link?'), `/peer/room?name=${byHandover}`])
    expect(log).toMatch(REFUSAL)
    expect((await dumpTable(moto, name)).Items).toEqual(expect.arrayContaining(rows))
  })

  test('a row of revocations is passed over, and is given no expiry', async () => {
    const { options, name, moto } = await setUp()
    const S = JSON.stringify([{ user: 'newer', room: null, at: Date.now() }])
    const Item = { pk: { S: 'revocations' }, sk: { S: '0000000000000099' }, format: { N: '99' }, revocations: { S } }
    await callDynamoDb(moto, 'PutItem', { TableName: name, Item })
    const { revocations } = await inStores(options, async (stores) => {
      for (const user of 'abc') await stores.revocations.add({ user, room: null, at: Date.now() })
      return stores
    })
    expect(revocations.revokedAt('c', null)).toBe(Date.now())
    expect(revocations.revokedAt('newer', null)).toBe(revocations.revokedAt('nobody', null))
    expect((await dumpTable(moto, name)).Items).toContainEqual(Item)
    expect((await start(options)).log.join('')).toContain('a newer release wrote it')
  })

  test('a Postgres schema costs only the catalog', async () => {
    const { options, name, postgres } = await setUp()
    await postgres.query('INSERT INTO symphony_schema VALUES (99, 99)', name)
    const tables = await postgres.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", name)
    const everyRow = tables.split('\n').map((table) => `SELECT whole::text FROM ${table} AS whole`)
    const held = () => postgres.query(`${everyRow.join(' UNION ALL ')} ORDER BY 1`, name)
    const before = await held()
    const site = await start(options)
    await site.symphony.edit('new', (doc) => doc.getText('text').insert(0, 'Saved'))
    expect(await site.symphony.getJson('new')).toEqual({ text: 'Saved' })
    await expect(site.symphony.listRooms()).rejects.toThrow(/schema 99.*upgrade Symphony/)
    await site.close()
    expect(await held()).toBe(before)
  })
}
