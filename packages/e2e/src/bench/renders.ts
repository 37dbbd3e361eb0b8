// What moving one shape among many costs a React app: `npm run bench:renders -- [number of shapes]`.
import { cpus } from 'node:os'
import { type SharedMap, SymphonyClient } from '@symphony/client'
import { serve } from '@symphony/testkit'
import { WebSocket } from 'ws'
import { Snapshots } from '../../../react/src/snapshots.ts'
import { launchChromium } from '../browser/chromium.ts'
import { startSite } from '../react/testing/site.ts'

const MOVES = 50
const TIMED_MOVES = 1000

const count = Number(process.argv[2] ?? 1000)
if (!Number.isInteger(count) || count < 1) {
  console.error('Usage: npm run bench:renders -- [number of shapes]')
  process.exit(1)
}

function time(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

const median = (times: number[]) => times.sort((a, b) => a - b)[times.length >> 1].toFixed(3)

const [server, site] = await Promise.all([serve({ command: 'dev' }), startSite()])
const client = new SymphonyClient(server.url, { WebSocket })
const browser = await launchChromium()
try {
  const room = client.enter('board', { presence: { name: 'Bo', x: 0 } })
  const shapes = room.newMap<SharedMap<number>>('shapes')
  room.bundle(() => {
    for (let index = 0; index < count; index++) {
      shapes.set(`s${index}`, room.newNestedMap({ x: 0, y: 0, width: 80, height: 60, layer: index, colour: 0 }))
    }
  })
  await room.saved()

  const page = await browser.newPage()
  await page.goto(site.url)
  await page.evaluate((url) => show({ url, id: 'board' }), server.url)
  await page.waitForSelector(`#shape-s${count - 1}`)
  await page.getByText('Bo@0').waitFor()
  await page.evaluate(() => renders.splice(0))
  for (let x = 1; x <= MOVES; x++) {
    const id = `s${x % count}`
    shapes.get(id)?.set('x', x)
    await page.locator(`#shape-${id}`, { hasText: `:${x};` }).waitFor()
  }
  const rendersPerMove = (await page.evaluate(() => renders.length)) / MOVES
  await page.close()

  const snapshots = new Snapshots({ shapes })
  room.doc.on('beforeObserverCalls', (transaction) => snapshots.invalidate(transaction))
  snapshots.read()
  const [next, whole]: number[][] = [[], []]
  for (let y = 1; y <= TIMED_MOVES; y++) {
    shapes.get(`s${y % count}`)?.set('y', y)
    next.push(time(() => snapshots.read()))
    whole.push(time(() => shapes.toJSON()))
  }
  await room.saved()

  console.log(`${count} shapes; ${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`)
  console.table({
    'components rendered by a remote move, in Chromium': rendersPerMove,
    'the snapshot after a move, median ms in Node': median(next),
    'converting every shape, median ms in Node': median(whole),
  })
} finally {
  client.leave('board')
  await Promise.all([browser.close(), site.close(), server.stop()])
}
