import { INSTALL_TIMEOUT_MS } from '@symphony/testkit'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { enter, testSite } from '../access/site.ts'
import { launchChromium } from '../browser/chromium.ts'
import { serveScript } from '../browser/script-page.ts'
import { lineTo, readText } from '../testing/harness.ts'

/** Every page of this site is in the one room, and counts its returns from the cache. */
const APP = `
  import { SymphonyClient } from '@symphony/client'

  const query = new URLSearchParams(location.search)
  const offline = query.has('offline') && { user: 'ada' }
  window.client = new SymphonyClient(query.get('url'), { offline, transport: query.get('transport') })
  window.room = client.enter('room')
  window.text = room.newText('text')
  window.returns = 0
  addEventListener('pageshow', ({ persisted }) => (returns += persisted))
`

let browser = null
let site = null
beforeAll(async () => {
  ;[browser, site] = await Promise.all([launchChromium({ pageCache: true }), serveScript(APP)])
}, INSTALL_TIMEOUT_MS)
afterAll(() => Promise.all([browser?.close(), site?.close()]))

/** A tab that is driven by the DevTools protocol, which follows its pages into the cache and out. */
async function setUp(options) {
  const server = await testSite({ auth: 'off', secret: undefined })
  const line = await lineTo(server)
  const context = await browser.newContext()
  onTestFinished(() => context.close())
  const devtools = await context.newCDPSession(await context.newPage())
  const run = async (expression) =>
    (await devtools.send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true }).catch(() => null))
      ?.result.value
  const sees = (expression, value) => expect.poll(() => run(expression)).toEqual(value)
  const query = new URLSearchParams({ url: line.url, ...options })
  return {
    server,
    line,
    run,
    sees,
    async visit(page) {
      // Chromium does not keep a page whose transaction would block another's.
      await run('room.loaded().then(() => client.unsavedRooms())')
      await devtools.send('Page.navigate', { url: `${site.url}/${page}?${query}` })
      await sees('[location.pathname, document.readyState]', [`/${page}`, 'complete'])
    },
    async back(page) {
      await run('history.back()')
      await sees('[location.pathname, returns]', [`/${page}`, 1])
    },
  }
}

test('P1: a page that returns from the cache shows and sends what later pages wrote offline', async () => {
  const { server, line, run, sees, visit, back } = await setUp({ offline: '', transport: 'websocket' })
  await visit('first')
  await sees('room.status', 'connected')
  line.cut()
  await visit('board')
  await visit('text')
  await sees('room.saveStatus', 'saved')
  await run(`text.insert(0, 'words')`)
  await back('board')
  await back('first')
  await sees('[text.toString(), room.saveStatus]', ['words', 'offline'])
  line.restore()
  await sees('[room.status, room.saveStatus]', ['connected', 'saved'])
  expect(await readText(server, 'room')).toBe('words')
})

test.each([{ offline: '', transport: 'websocket' }, { transport: 'websocket' }, { transport: 'http' }])(
  'a page in the cache is no user, with %o',
  async (options) => {
    const { server, run, sees, visit, back } = await setUp(options)
    const { room } = enter(server)
    async function expectOnlyThisPage() {
      await sees('room.status', 'connected')
      const clientId = await run('room.getClientId()')
      // The server would drop a frozen page's connection after 20 s.
      await expect.poll(() => room.getOthers().map((other) => other.clientId), { timeout: 10_000 }).toEqual([clientId])
    }
    await visit('board')
    await expectOnlyThisPage()
    await visit('text')
    await expectOnlyThisPage()
    await back('board')
    await expectOnlyThisPage()
  },
)
