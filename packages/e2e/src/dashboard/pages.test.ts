// How the pages behave under an operator's hands.
import { readFile } from 'node:fs/promises'
import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import type { Locator, Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import * as Y from 'yjs'
import { withReusedPages } from '../browser/browser.ts'
import { stockProvider } from '../testing/stock-client.ts'
import { replaceSnapshot } from '../testing/store.ts'
import { enter, type Site } from './behaviour.ts'
import { startDevSite } from './dev-site.ts'
import { openDashboard, roomPath } from './viewer.ts'

const SCREENS = [
  ['desktop', { width: 1200, height: 600 }],
  ['phone', { width: 360, height: 640 }],
] as const
const openPage = withReusedPages()
let server: Served
let site: Site

beforeAll(async () => {
  ;({ server, site } = await startDevSite(openPage))
})
afterAll(() => server?.stop())

/** Opens the page of a room that has been given this content and these versions. */
async function viewRoom(name: string, edit: (doc: Y.Doc) => void, versions: string[] = []) {
  await site.backend.edit(name, edit)
  for (const version of versions) await site.backend.createVersion(name, { name: version })
  const viewer = await site.view(roomPath(name))
  await viewer.page.locator('.tree').waitFor()
  return viewer
}

const oneLine = (doc: Y.Doc) => doc.getText('body').insert(0, 'one line')
const manyLines = (doc: Y.Doc) => doc.getText('body').insert(0, 'a line\n'.repeat(200))

async function versionsOf(room: string) {
  const { versions } = await (await fetch(`${server.httpUrl}/api/rooms/${room}/versions`)).json()
  return versions.map(({ name }) => name)
}

/** Whether nothing covers it, and it is on the screen. */
const isShown = (element: Locator) =>
  element.evaluate((node) => {
    const { x, y, width, height } = node.getBoundingClientRect()
    return node.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })

function setHidden(page: Page, hidden: boolean) {
  return page.evaluate(async (value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame)
  }, hidden)
}

test.each([
  ['Delete', 'Delete room'],
  ['Restore Draft', 'Restore'],
  ['Delete Draft', 'Delete version'],
  ['Compact', 'Compact room'],
])('"%s" cannot seem to be cancelled once it is under way', async (opener, verb) => {
  const { page, button, confirm } = await viewRoom(`cancel ${opener}`, oneLine, ['Draft'])
  let release = () => {}
  const released = new Promise<void>((resolve) => {
    release = resolve
  })
  await page.route('**/api/sync/**', async (route) => {
    if (route.request().method() !== 'GET') await released
    await route.continue()
  })
  await button(opener).click()
  await confirm(verb)
  await page.getByText('Under way').waitFor()
  expect(await button('Cancel').isDisabled()).toBe(true)
  await button('Cancel').click({ force: true })
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Escape')
  expect(await page.getByRole('dialog').isVisible()).toBe(true)
  release()
  await page.locator('dialog').waitFor({ state: 'detached' })
})

test('an action whose answer is lost does not offer to cancel, and can be tried again', async () => {
  const { page, button, confirm, alerts } = await viewRoom('unanswered', oneLine)
  await page.route('**/api/sync/rooms/unanswered', async (route) => {
    if (route.request().method() === 'GET') return route.continue()
    await site.backend.deleteRoom('unanswered')
    await route.abort()
  })
  await button('Delete').click()
  await confirm('Delete room')
  await expect.poll(alerts).toContain('It may have gone ahead')
  expect(await page.getByRole('dialog').getByRole('button').allInnerTexts()).toEqual(['Close', 'Delete room'])
  await page.unrouteAll()
  await confirm('Delete room')
  await page.getByRole('heading', { name: 'Rooms' }).waitFor()
})

test('a page that shows a version goes back to the document when another operator deletes the room', async () => {
  const { page, button } = await viewRoom('replaced', oneLine, ['Draft'])
  await button('View Draft').click()
  await site.backend.deleteRoom('replaced')
  await page.getByText('This room was deleted').waitFor()
  await site.backend.createRoom('replaced', (doc) => doc.getText('body').insert(0, 'afresh'))
  await page.getByText('afresh').waitFor()
  expect(await button('Back to live').count()).toBe(0)
})

test("a damaged room's page says so, and a restore mends it", async () => {
  const own = await serve({ command: 'dev', env: { SYMPHONY_AUTH: undefined } })
  onTestFinished(async () => void (await own.kill()))
  const backend = new Symphony({ url: own.httpUrl })
  await backend.edit('room', oneLine)
  await backend.createVersion('room', { name: 'Draft' })
  await own.stop()
  replaceSnapshot(own.dataDir, 'room', Buffer.from('junk'))
  await own.restart()
  const { page, goToRoom, button, confirm } = await openDashboard(openPage, `${own.httpUrl}/dashboard/`)
  await goToRoom('room')
  await page.getByText('This room is damaged').waitFor()
  await button('Restore Draft').click()
  await confirm('Restore')
  await page.getByText('one line').waitFor()
  expect(await backend.getJson('room')).toEqual({ body: 'one line' })
})

test('a double click or a held Enter keeps one version, and a version can be deleted', async () => {
  const { page, button, confirm, text } = await viewRoom('twice', oneLine)
  const name = page.getByLabel('Version name')
  await name.fill('Clicked')
  await button('Keep').click()
  // The first has been answered by the time of the second click.
  await button('View Clicked').waitFor()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await name.fill('Held')
  await page.keyboard.down('Enter')
  await button('View Held').waitFor()
  await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')
  await name.fill('Quick')
  await button('Keep').dblclick()
  await button('View Quick').click()
  expect(await versionsOf('twice')).toEqual(['Quick', 'Held', 'Clicked'])

  await button('Delete Quick').click()
  await confirm('Cancel')
  expect(await versionsOf('twice')).toHaveLength(3)
  await button('Delete Quick').click()
  await confirm('Delete version')
  await button('View Quick').waitFor({ state: 'detached' })
  expect(await versionsOf('twice')).toEqual(['Held', 'Clicked'])
  await expect.poll(text('Document')).toMatch(/^(?!.*Viewing).*one line/s)
})

test("deleting a page's only version goes back a page", async () => {
  const names = Array.from({ length: 11 }, (_, index) => `v${index}`)
  const { button, confirm } = await viewRoom('paged', oneLine, names)
  await button('Older').click()
  await button('Delete v0').click()
  await confirm('Delete version')
  await button('View v10').waitFor()
})

test.each([
  ['équipe/план 100%', 'équipe_план 100%.json', 'équipe_план 100% (a_b).yjs'],
  ['語'.repeat(85), `${'語'.repeat(66)}.json`, `${'語'.repeat(66)}.yjs`],
])('a download has a readable name that a disk takes: %s', async (name, json, yjs) => {
  const { page, button } = await viewRoom(name, oneLine, ['a:b'])
  async function download(format: string) {
    const [file] = await Promise.all([page.waitForEvent('download'), button(`Download ${format}`).click()])
    expect(String(await readFile(await file.path()))).toContain('one line')
    return file.suggestedFilename()
  }
  expect(await download('JSON')).toBe(json)
  await button('View a:b').click()
  expect(await download('Yjs')).toBe(yjs)
})

test.each(['room?name=scrolled', 'rooms', ''])(
  'coming back to the tab keeps the scroll position of /%s',
  async (path) => {
    for (let rooms = 0; rooms < 12; rooms++) await enter(site, `busy ${rooms}`)
    await site.backend.edit('scrolled', manyLines)
    const { page, go, status } = await openDashboard(openPage, `${server.httpUrl}/dashboard/`)
    await page.setViewportSize({ width: 1200, height: 400 })
    await go(path)
    await page.getByText(path.includes('scrolled') ? 'a line' : 'busy 9').waitFor()
    const top = await page.evaluate('scrollTo(0, 1e6), scrollY')
    expect(top).toBeGreaterThan(200)
    await setHidden(page, true)
    expect(await page.evaluate('scrollY')).toBe(top)
    await setHidden(page, false)
    await expect.poll(status).toBe('Live')
    expect(await page.evaluate('scrollY')).toBe(top)
  },
)

test.each(SCREENS)('the versions stay put as presence changes, on a %s', async (screen, size) => {
  const { page, button, text } = await viewRoom(`steady ${screen}`, oneLine, ['Draft'])
  await page.setViewportSize(size)
  const place = async () => (await button('View Draft').boundingBox())?.y
  await expect.poll(text('Here now')).toContain('Nobody is here')
  const before = await place()
  for (const user of ['Ada', 'Bo', 'Cy']) {
    const { room } = await enter(site, `steady ${screen}`, user)
    room.updatePresence({ cursor: { x: 1, y: 2 }, selected: [`${user}'s`] })
    await expect.poll(text('Here now')).toContain(`${user}'s`)
    expect(await place()).toBe(before)
  }
})

test.each(SCREENS)('View brings its bar on screen, and it stays there, on a %s', async (screen, size) => {
  const { page, button, text } = await viewRoom(`viewed ${screen}`, manyLines, Array.from('abcdefghij'))
  await page.setViewportSize(size)
  for (const version of ['a', 'a', 'b']) {
    await button(`View ${version}`).click()
    await expect.poll(text('Document')).toMatch(new RegExp(`Viewing ${version}.*a line`, 's'))
    expect(await isShown(button('Back to live'))).toBe(true)
  }
  await page.evaluate('scrollBy(0, 1500)')
  expect(await isShown(button('Back to live'))).toBe(true)
})

function element(name: string, children: Array<Y.XmlElement | Y.XmlText | string> = [], attrs = {}) {
  const node = new Y.XmlElement(name)
  for (const [key, value] of Object.entries(attrs)) node.setAttribute(key, value as string)
  node.insert(
    0,
    children.map((child) => (typeof child === 'string' ? new Y.XmlText(child) : child)),
  )
  return node
}

test("a text and an editor's rich text open as text, in which markup stays text", async () => {
  const markup = '<img id=injected src=x> &amp;'
  const { page, button, text } = await viewRoom('essay', (doc) => {
    doc.getText('plain').insert(0, `First ${markup}\nSecond`)
    const marked = new Y.XmlText()
    marked.applyDelta([
      { insert: 'Read ' },
      { insert: 'the plan', attributes: { bold: {}, link: { href: 'javascript:0' } } },
    ])
    doc
      .getXmlFragment('default')
      .push([
        element('heading', ['Title'], { level: 1 }),
        element('paragraph', [marked, element('hardBreak'), markup]),
        element('bulletList', [element('listItem', [element('paragraph', ['milk'])])]),
        element('orderedList', [element('listItem', [element('paragraph', ['eggs'])])]),
        element('table', [element('tableRow', [element('tableCell', ['12']), element('tableCell', ['3'])])]),
        element('img', [], { src: '/elsewhere.png', onerror: 'throw 1' }),
        element('script', ['throw 2'], { id: 'injected' }),
      ])
    doc
      .getMap('pages')
      .set('one', new Y.XmlFragment())
      .push([element('paragraph', ['Nested'])])
  })
  const texts = await page.locator('.prose').allInnerTexts()
  expect(texts.toSorted()).toEqual([
    `First ${markup}\nSecond`,
    'Nested',
    `Title\nRead the plan\n${markup}\nmilk\neggs\n12\t3\nimg: /elsewhere.png\nthrow 2`,
  ])
  expect(await page.locator('.prose :not(div, span, ol, li), #injected').count()).toBe(0)
  expect(await page.getByText('the plan', { exact: true }).evaluate((node) => getComputedStyle(node).fontWeight)).toBe(
    '650',
  )
  const { nodes } = await (await page.context().newCDPSession(page)).send('Accessibility.getFullAXTree')
  const markers = nodes.filter(({ role }) => role?.value === 'ListMarker').map(({ name }) => name?.value.trim())
  expect(markers).toEqual(['•', '1.'])

  await button('Show nodes', page.getByRole('listitem').filter({ hasText: 'Title' })).click()
  await expect.poll(text('Document')).toContain('type: "#fragment"')
})

test('a search is trimmed, and can still be typed with spaces inside', async () => {
  await site.backend.edit('two words', oneLine)
  const { page, names } = await site.view('rooms')
  await page.getByRole('searchbox').fill('  two ')
  await expect.poll(names).toEqual(['two words'])
  await page.keyboard.type('words  ')
  await page.waitForURL(/words\+\+$/)
  expect(await page.getByRole('searchbox').inputValue()).toBe('  two words  ')
  await page.reload()
  await expect.poll(names).toEqual(['two words'])
})

test("a stock client shows by its user's name", async () => {
  const { text } = await viewRoom('stock', oneLine)
  const provider = stockProvider(server.url, 'stock')
  onTestFinished(() => provider.doc.destroy())
  provider.awareness.setLocalStateField('user', { name: 'Grace', color: '#f00' })
  await expect.poll(text('Here now')).toContain('#f00')
  expect(await text('Here now')()).not.toContain('Anonymous')
})

test('an unknown address is a page that leads back', async () => {
  const { page, go } = await openDashboard(openPage, `${server.httpUrl}/dashboard/`)
  expect((await go('rooms/plan'))?.status()).toBe(404)
  await page.getByText('There is no page at this address').waitFor()
  await page.getByRole('link', { name: 'overview', exact: true }).click()
  await page.getByRole('heading', { name: 'Overview' }).waitFor()
})

test("a version shows its authors and its changes, a page at a time, and the room's threads show, all as text", async () => {
  const markup = '<img id=injected src=x>'
  const { backend } = site
  const token = await backend.token({ user: markup, rooms: { '*': 'write' }, can: { '*': ['api'] } })
  await new Symphony({ url: server.httpUrl, token }).edit('discussed', (doc) => {
    doc.getArray(markup).push([markup + 'x'.repeat(100_000), ...Array.from({ length: 29 }, (_, at) => `item ${at}`)])
  })
  await backend.createVersion('discussed', { name: 'Draft' })
  const anchor = { path: [markup], quote: { text: markup } }
  const author = { user: 'u1', info: { name: markup } }
  const { id } = await backend.threads.create('discussed', { body: `${markup}${'y'.repeat(1000)}end`, anchor, author })
  await backend.threads.reply('discussed', id, { body: 'Done', author: { user: 'bo' } })
  await backend.threads.resolve('discussed', id)
  for (let at = 0; at < 10; at++)
    await backend.threads.create('discussed', { body: 'Later', author: { user: `u${at}` } })
  // Compacting keeps an automatic version of what no version has yet.
  await backend.edit('discussed', oneLine)
  await backend.compactRoom('discussed')

  const { page, panel, button, text, expectAccessible } = await site.view(roomPath('discussed'))
  await expect.poll(text('Versions')).toContain(`By ${markup}`)
  const rows = await panel('Versions').getByRole('listitem').allInnerTexts()
  expect(rows.map((row) => row.includes('· automatic'))).toEqual(rows.map((row) => !row.startsWith('Draft')))
  expect(rows.length).toBeGreaterThan(1)
  await button('View Draft').click()
  const changes = () => panel('Changes').getByRole('listitem').allInnerTexts()
  await expect.poll(changes).toHaveLength(25)
  const [first] = await changes()
  expect(first.split(/\n+/)).toEqual(['insert', `${markup} › 0`, markup, `"${markup.padEnd(299, 'x')}… (99,725 more)`])
  await button('Next').click()
  await expect.poll(changes).toHaveLength(5)
  expect((await changes()).at(-1)).toContain('"item 28"')

  await expect.poll(text('Threads')).toContain('10 open of 11')
  await button('Show more threads (1 left)').click()
  await expect
    .poll(text('Threads'))
    .toMatch(new RegExp(`On “${markup}”\\s+resolved\\s+${markup} u1.*${markup}y+….*bo.*Done`, 's'))
  await button('Show all', panel('Threads')).click()
  await expect.poll(text('Threads')).toContain('yend')
  expect(await page.locator('#injected').count()).toBe(0)
  await expectAccessible()
  await page.setViewportSize(SCREENS[1][1])
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
})
