// The time of a page of `GET /api/rooms` among many rooms: `npm run bench:catalog`.

import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { postgresUrl, serve, startCluster, tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import { openPostgresCatalog } from '../../../server/src/storage/postgres/catalog.ts'
import type { Catalog } from '../../../server/src/storage/records.ts'
import { openEmbedded } from '../../../server/src/storage/sqlite/backend.ts'
import { percentile } from './percentile.ts'

const PAGE = 100
const TEAMS = 10
const ROOMS_PER_REPORT = 1000
const HELD_EVERY = 10
const WARM_UP = 10

interface ListedPage {
  rooms: Array<{ id: string }>
  nextCursor: string | null
}

function readOptions() {
  try {
    const { values } = parseArgs({
      options: { rooms: { type: 'string', default: '100000' }, samples: { type: 'string', default: '200' } },
    })
    const [roomCount, samples] = [Number(values.rooms), Number(values.samples)]
    const areValid = roomCount > 0 && roomCount % (PAGE * TEAMS) === 0 && Number.isInteger(samples) && samples > 0
    if (areValid) return { roomCount, samples }
  } catch {
    // Answered with the usage.
  }
  console.error(`Usage: npm run bench:catalog -- [--rooms 100000] [--samples 200], rooms a multiple of ${PAGE * TEAMS}`)
  process.exit(1)
}

const { roomCount, samples } = readOptions()
const logger = pino({ level: 'error' })
const server = { id: 'benchmark', leaving: false }

/** Writes the catalog as a server would. Making the rooms themselves would take long, and a list never reads them. */
async function fill(catalog: Catalog) {
  const now = Date.now()
  for (let from = 0; from < roomCount; from += ROOMS_PER_REPORT) {
    const names = Array.from({ length: ROOMS_PER_REPORT }, (_, at) => `team-${at % TEAMS}/board-${from + at}`)
    const facts = { generation: 0, deleted: false, sizeBytes: 4096, createdAt: now, updatedAt: now }
    const held = names.filter((_, at) => Math.floor(at / TEAMS) % HELD_EVERY === 0)
    const counts = held.map((room) => ({ room, connections: 4 }))
    await catalog.write({ server, rooms: names.map((room) => ({ room, ...facts })), counts })
  }
}

async function measure(store: string, httpUrl: string) {
  async function get(query: Record<string, string>) {
    const response = await fetch(`${httpUrl}/api/rooms?${new URLSearchParams({ limit: String(PAGE), ...query })}`)
    if (!response.ok) throw new Error(`The list answered ${response.status}: ${await response.text()}`)
    const page = (await response.json()) as ListedPage
    if (page.rooms.length !== PAGE) throw new Error(`A page has ${page.rooms.length} rooms`)
    return page
  }

  let cursor = ''
  for (let passed = PAGE; passed < roomCount; passed += PAGE) cursor = (await get({ cursor })).nextCursor ?? ''
  const queries = { first: {}, last: { cursor }, 'by prefix': { prefix: `team-${TEAMS - 1}/` } }
  for (const [name, query] of Object.entries(queries)) {
    const times: number[] = []
    for (let sample = -WARM_UP; sample < samples; sample++) {
      const start = performance.now()
      await get(query)
      if (sample >= 0) times.push(performance.now() - start)
    }
    const at = (share: number) => `${percentile(times, share).toFixed(1)} ms`
    console.log(`${store.padEnd(10)}${name.padEnd(11)}p50 ${at(0.5)}, p99 ${at(0.99)}, max ${at(1)}`)
  }
}

console.log(`A page of ${PAGE} among ${roomCount} rooms, one in ${HELD_EVERY} of them held; ${samples} samples each`)
console.log(`Node ${process.version}, everything on ${cpus().length} cores of ${cpus()[0]?.model}\n`)

const cluster = await startCluster({ servers: 1 })
const catalog = openPostgresCatalog(postgresUrl(cluster.postgres, cluster.name), logger)
await fill(catalog)
// As autovacuum does within a minute.
await cluster.postgres.query('ANALYZE', cluster.name)
const reporting = setInterval(() => catalog.write({ server, rooms: [], counts: [] }), 5000)
for (const { httpUrl } of cluster.servers) await measure('Postgres', httpUrl)
clearInterval(reporting)
await catalog.close()
await cluster.stop()

const dataDir = tempDir()
const embedded = await openEmbedded(dataDir, logger)
await fill(embedded.catalog as Catalog)
await embedded.close()
const single = await serve({ dataDir })
await measure('embedded', single.httpUrl)
await single.stop()
