// The dashboard in Chromium, among many rooms and with a large document: `npm run bench:dashboard`.

import { cpus } from 'node:os'
import { parseArgs } from 'node:util'
import { postgresUrl, serve, startCluster, tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import type { Page } from 'playwright-core'
import * as Y from 'yjs'
import { openPostgresCatalog } from '../../../server/src/storage/postgres/catalog.ts'
import type { Catalog } from '../../../server/src/storage/records.ts'
import { openEmbedded } from '../../../server/src/storage/sqlite/backend.ts'
import { launchChromium } from '../browser/chromium.ts'
import { percentile } from './percentile.ts'

const ROOMS_PER_REPORT = 1000

function readOptions() {
  const option = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const
  try {
    const { values } = parseArgs({ options: { rooms: option(100_000), megabytes: option(5), samples: option(10) } })
    const [rooms, megabytes, samples] = [Number(values.rooms), Number(values.megabytes), Number(values.samples)]
    const areWhole = [rooms, megabytes, samples].every((value) => Number.isInteger(value) && value > 0)
    if (areWhole && rooms >= 1000 && megabytes <= 15) return { rooms, megabytes, samples }
  } catch {
    // Answered with the usage.
  }
  console.error('Usage: npm run bench:dashboard -- [--rooms 100000] [--megabytes 5] [--samples 10]')
  console.error('with at least 1000 rooms, and at most 15 megabytes')
  process.exit(1)
}

const { rooms, megabytes, samples } = readOptions()
const logger = pino({ level: 'error' })
const nameOf = (index: number) => `team-${index % 10}/board-${index}-plan`

/** Only the catalog is filled: a list never reads the rooms themselves. */
async function fill(catalog: Catalog) {
  const now = Date.now()
  for (let from = 0; from < rooms; from += ROOMS_PER_REPORT) {
    const batch = Array.from({ length: Math.min(ROOMS_PER_REPORT, rooms - from) }, (_, at) => ({
      room: nameOf(from + at),
      generation: 0,
      deleted: false,
      sizeBytes: 1000 + at,
      createdAt: now - from - at,
      updatedAt: now - from - at,
    }))
    await catalog.write({ server: { id: 'benchmark', leaving: true }, rooms: batch, counts: [] })
  }
}

function largeDocument() {
  const doc = new Y.Doc()
  const shapes = doc.getMap('shapes')
  let update = Y.encodeStateAsUpdate(doc)
  while (update.length < megabytes * 1e6) {
    doc.transact(() => {
      for (let left = 2000; left > 0; left--) {
        const at = left + update.length
        shapes.set(`shape-${at}`, { type: 'note', x: at, y: left, color: '#4466ff', text: `Note ${at} `.repeat(4) })
      }
    })
    update = Y.encodeStateAsUpdate(doc)
  }
  return update
}

/** The page's own time, from the start of its navigation to the first frame that holds this text. */
async function shown(page: Page, text: string) {
  const time = await page.waitForFunction(
    (text) => document.body?.textContent.includes(text) && performance.now(),
    text,
  )
  return Number(await time.jsonValue())
}

async function measure(store: string, url: string, syncUrl: string, token?: string) {
  const created = await fetch(`${syncUrl}/api/rooms/large`, {
    method: 'PUT',
    headers: { 'content-type': 'application/octet-stream' },
    body: largeDocument(),
  })
  if (!created.ok) throw new Error(`Creating the document answered ${created.status}: ${await created.text()}`)

  async function visit(page: Page, path: string, text: string) {
    await page.goto(url + path, { waitUntil: 'commit' })
    return shown(page, text)
  }

  const steps: Record<string, (page: Page, sample: number) => Promise<number>> = {
    async 'first paint'(page) {
      await visit(page, 'rooms', '/board-')
      const paint = await page.waitForFunction(
        () => performance.getEntriesByName('first-contentful-paint')[0]?.startTime,
      )
      return Number(await paint.jsonValue())
    },
    'first rows': (page) => visit(page, 'rooms', '/board-'),
    async search(page, sample) {
      await visit(page, 'rooms', '/board-')
      // From the middle by name and by date, so that it is not on the first page already.
      const index = Math.floor(rooms / 20) * 10 + 5 + 10 * (sample % 40)
      const start = await page.evaluate(() => performance.now())
      await page.getByRole('searchbox').fill(`BOARD-${index}-`)
      return (await shown(page, nameOf(index))) - start
    },
    [`${megabytes} MB document`]: (page) => visit(page, 'room?name=large', 'shape-'),
  }
  for (const [name, step] of Object.entries(steps)) {
    const times: number[] = []
    for (let sample = 0; sample < samples; sample++) {
      const context = await browser.newContext()
      const login = { data: { token }, headers: { origin: new URL(url).origin } }
      if (token) await context.request.post(`${url}api/session`, { ...login, failOnStatusCode: true })
      times.push(await step(await context.newPage(), sample))
      await context.close()
    }
    const at = (share: number) => `${percentile(times, share).toFixed(0)} ms`
    console.log(`${store.padEnd(10)}${name.padEnd(16)}p50 ${at(0.5)}, max ${at(1)}`)
  }
}

const browser = await launchChromium()
console.log(`${rooms} rooms; ${samples} samples each, with an empty browser cache`)
console.log(`Chromium ${browser.version()}, everything on ${cpus().length} cores of ${cpus()[0]?.model}\n`)

const cluster = await startCluster({ servers: 1, dashboard: true })
const catalog = openPostgresCatalog(postgresUrl(cluster.postgres, cluster.name), logger)
await fill(catalog)
await catalog.close()
// As autovacuum does within a minute.
await cluster.postgres.query('ANALYZE', cluster.name)
const { dashboard, servers } = cluster
if (dashboard) await measure('Postgres', dashboard.url, servers[0].httpUrl, await dashboard.token())
await cluster.stop()

const dataDir = tempDir()
const embedded = await openEmbedded(dataDir, logger)
await fill(embedded.catalog as Catalog)
await embedded.close()
const dev = await serve({ command: 'dev', dataDir })
await measure('embedded', `${dev.httpUrl}/dashboard/`, dev.httpUrl)
await dev.stop()
await browser.close()
