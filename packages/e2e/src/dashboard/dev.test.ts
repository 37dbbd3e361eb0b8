import { readFile } from 'node:fs/promises'
import type { Served } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import { withReusedPages } from '../browser/browser.ts'
import { dashboardBehaviour, enter, type Site } from './behaviour.ts'
import { startDevSite } from './dev-site.ts'
import { roomPath } from './viewer.ts'

const openPage = withReusedPages()
let server: Served
let site: Site

beforeAll(async () => {
  ;({ server, site } = await startDevSite(openPage))
})
afterAll(() => server?.stop())

dashboardBehaviour(() => site)

test('a chart shows what happened before the page was opened', async () => {
  const { leave } = await enter(site, 'past')
  const history = () => fetch(`${server.httpUrl}/dashboard/api/history?span=hour`).then((answer) => answer.json())
  await expect
    .poll(async () => (await history()).points, { interval: 250 })
    .toContainEqual(expect.objectContaining({ connections: 1 }))
  leave()
  const { page, panel, figure } = await site.view()
  await expect.poll(figure('Connections')).toBe('0')
  await page.reload()
  await expect.poll(() => panel('Connections').getByRole('img').getAttribute('aria-label')).toMatch(/peak of [1-9]/)
})

test('the list is searched, sorted and paged, stays live, and keeps its place over a reload', async () => {
  const all = Array.from({ length: 30 }, (_, index) => `list/${index + 10}`)
  await Promise.all(all.map((name) => site.backend.edit(name, (doc) => doc.getText('t').insert(0, name))))
  const { page, go, button, names } = await site.view('rooms')
  await page.getByRole('searchbox').fill('LIST/')
  await expect.poll(names).toEqual(all.slice(0, 25))
  await button('Next').click()
  await expect.poll(names).toEqual(all.slice(25))
  await page.reload()
  await expect.poll(names).toEqual(all.slice(25))
  await button('Name').click()
  await expect.poll(names).toEqual(all.toReversed().slice(0, 25))

  await button('Connections').click()
  await enter(site, 'list/12')
  await expect.poll(() => page.locator('tbody tr').first().innerText()).toMatch(/^list\/12\s+1\s/)
  await page.getByRole('searchbox').fill('list/%')
  await page.getByText('No room matches').waitFor()
  await go('rooms?search=list/&page=99&sort=nonsense')
  await expect.poll(names).toEqual(all.slice(25))
})

test('the tree opens its top levels, keeps what is unfolded through edits, and downloads', async () => {
  const { room } = await enter(site, 'tree')
  const shapes = room.newMap('shapes')
  shapes.set('sun', { size: 1, at: { x: 4 } })
  const { page, button, text } = await site.view(roomPath('tree'))
  await expect.poll(text('Document')).toContain('size: 1')
  expect(await text('Document')()).not.toContain('x: 4')
  await button(/^at /).press('Enter')
  shapes.set('sun', { size: 2, at: { x: 5 } })
  await expect.poll(text('Document')).toContain('x: 5')
  shapes.delete('sun')
  await expect.poll(text('Document')).toContain('empty')
  shapes.set('sun', { at: { x: 6 } })
  await expect.poll(text('Document')).toContain('x: 6')

  async function download(format: string) {
    const [file] = await Promise.all([page.waitForEvent('download'), button(`Download ${format}`).click()])
    return readFile(await file.path())
  }
  expect(JSON.parse(String(await download('JSON')))).toEqual({ shapes: shapes.toJSON() })
  const copy = new Y.Doc()
  Y.applyUpdate(copy, await download('Yjs'))
  expect(copy.getMap('shapes').toJSON()).toEqual(shapes.toJSON())
})

test('a 5 MB document is shown a page at a time, and is not sent again while it stays the same', async () => {
  await site.backend.edit('large', (doc) => {
    doc.getText('prose').insert(0, 'word '.repeat(500_000))
    doc.getArray('rows').push(Array.from({ length: 25_000 }, (_, id) => ({ id, note: 'n'.repeat(90) })))
  })
  const { page, button, text } = await site.view(roomPath('large'))
  await button('Show more (24,950 left)').click()
  await button('Show more (24,750 left)').waitFor()
  const words = async () => (await text('Document')()).match(/word/g)?.length
  expect(await words()).toBe(1000)
  await button('Show more text').click()
  await expect.poll(words).toBe(5000)
  expect((await text('Document')()).length).toBeLessThan(50_000)
  expect((await page.waitForResponse(/\/json$/)).status()).toBe(304)
})

test('a room that is nearly full says so, in lists too, for as long as it is', async () => {
  await site.backend.edit('brimming', (doc) => doc.getText('text').insert(0, 'x'.repeat(14 * 2 ** 20)))
  const { page } = await site.view('rooms?search=brimming')
  await page
    .getByRole('row', { name: /brimming 87% full/ })
    .getByRole('link')
    .click()
  await page.getByText('This room is 87% full').waitFor()
  await site.backend.edit('brimming', (doc) => doc.getText('text').delete(0, 13 * 2 ** 20))
  await page.getByText('This room is 87% full').waitFor({ state: 'detached' })
  await page.goBack()
  await expect.poll(() => page.locator('tbody').innerText()).toMatch(/^brimming\s+0\s+1 MB/)
})

test('every view is accessible, and fits a narrow window', async () => {
  const name = `long/${'name'.repeat(50)}`
  const { room } = await enter(site, name)
  room.newMap('shapes').set('sun', { color: 'gold'.repeat(60), size: 3 })
  room.doc.getXmlFragment('notes').push([new Y.XmlText('words'.repeat(60)), new Y.XmlElement('image')])
  await room.saved()
  await site.backend.createVersion(name, { name: 'Draft' })
  const { page, go, button, expectAccessible } = await site.view()
  await page.setViewportSize({ width: 360, height: 700 })
  async function check() {
    await expectAccessible()
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(360)
  }

  await page.getByRole('link', { name }).waitFor()
  await check()
  await go('rooms?search=long')
  await page.getByRole('link', { name }).waitFor()
  await check()
  await page.getByRole('link', { name }).press('Enter')
  for (const shown of ['size: 3', 'tool: "pen"', 'Draft']) await page.getByText(shown).waitFor()
  await check()
  await button('Delete').press('Enter')
  await check()
  await page.keyboard.press('Escape')
  expect(await page.locator(':focus').innerText()).toContain('Delete')
  await go('room?name=..')
  await page.getByText('This link leads to no room').waitFor()
})
