import { SymphonyClient } from '@symphony/client'
import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import type { BrowserContextOptions } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { violationsOf } from './accessibility.ts'
import { withReusedPages } from './browser.ts'
import { WhiteboardUser } from './whiteboard-user.ts'
import { Writer } from './writer.ts'

const openPage = withReusedPages()
let server: Served

beforeAll(async () => {
  server = await serve({ command: 'dev' })
})
afterAll(() => server?.stop())

async function join(room: string, name: string, options?: BrowserContextOptions) {
  const page = await openPage(`${server.httpUrl}/?room=${room}&view=text`, options)
  await new WhiteboardUser(page).rename(name)
  await page.getByRole('textbox', { name: 'Text' }).waitFor()
  return new Writer(page)
}

test('P2: two people type in one paragraph, see named carets, and undo only their own words', async () => {
  const [ada, bo] = await Promise.all([join('pair', 'Ada'), join('pair', '<b>Bo</b>')])
  const cy = await join('pair', 'Cy')
  await cy.goTo('End')
  await cy.type('and')
  for (const user of [ada, bo]) await expect.poll(user.blocks).toEqual(['and'])
  await cy.page.close()

  await ada.goTo('Home')
  await bo.goTo('End')
  await Promise.all([ada.type('apples '), bo.type(' pears')])
  for (const user of [ada, bo]) await expect.poll(user.blocks).toEqual(['apples and pears'])
  await expect.poll(ada.carets).toEqual(['<b>Bo</b>'])
  await expect.poll(bo.carets).toEqual(['Ada'])

  // A pause in typing starts another step, so there may be more than one.
  const undo = ada.page.getByRole('button', { name: 'Undo' })
  while (await undo.isEnabled()) await ada.page.keyboard.press('ControlOrMeta+z')
  for (const user of [ada, bo]) await expect.poll(user.blocks).toEqual(['and pears'])
  const redo = ada.page.getByRole('button', { name: 'Redo' })
  while (await redo.isEnabled()) await redo.click()
  const undoBo = bo.page.getByRole('button', { name: 'Undo' })
  while (await undoBo.isEnabled()) await undoBo.click()
  for (const user of [ada, bo]) await expect.poll(user.blocks).toEqual(['apples and'])

  await new WhiteboardUser(ada.page).rename('Ada L')
  await expect.poll(bo.carets).toEqual([])
  await ada.goTo('End')
  await expect.poll(bo.carets).toEqual(['Ada L'])
  await ada.page.close()
  await expect.poll(bo.carets).toEqual([])
})

test('formatting is shared, and opening the page adds nothing to the text', async () => {
  const [ada, bo] = await Promise.all([join('format', 'Ada'), join('format', 'Bo')])
  await ada.goTo('End')
  await ada.page.getByRole('button', { name: 'Heading 1' }).click()
  await ada.page.getByRole('button', { name: 'Italic' }).click()
  await ada.type('Plan')
  await expect.poll(() => bo.page.locator('.tiptap h1 em').allTextContents()).toEqual(['Plan'])
  await ada.page.getByRole('button', { name: 'Italic', pressed: true }).waitFor()

  await bo.page.reload()
  await bo.goTo('End')
  await bo.type('s')
  for (const user of [ada, bo]) await expect.poll(user.blocks).toEqual(['Plans'])
})

test('a malformed caret is left out, and the editor works on', async () => {
  const [ada, bo] = await Promise.all([join('malformed', 'Ada'), join('malformed', 'Bo')])
  await ada.goTo('End')
  await ada.type('One')
  await expect.poll(bo.blocks).toEqual(['One'])

  const client = new SymphonyClient(server.url, { WebSocket })
  onTestFinished(() => client.leave('malformed'))
  const room = client.enter('malformed')
  const at = (position: object) => ({ anchor: position, head: position })
  const states = [
    { user: {}, cursor: { x: 1, y: 2 } },
    { user: {}, cursor: at({}) },
    { user: {}, cursor: at({ item: { client: 1, clock: -1 } }) },
    { user: { name: { toString: 1 } }, cursor: at({ tname: 'text' }) },
  ]
  for (const [index, state] of states.entries()) {
    room.awareness.setLocalState({ ...state, presence: { name: `Cy ${index}` } })
    await expect.poll(new WhiteboardUser(bo.page).people).toContain(`Cy ${index}`)
    await ada.type('!')
    await expect.poll(bo.blocks).toEqual([`One${'!'.repeat(index + 1)}`])
  }
  expect(await bo.carets()).toEqual(['Ada'])
})

test('the editor is loaded only on its page, which the whiteboard links to', async () => {
  const page = await openPage(`${server.httpUrl}/?room=lazy`)
  const hasEditor = () =>
    page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => name.includes('TextEditor')))
  await page.getByRole('application').waitFor()
  expect(await hasEditor()).toBe(false)
  await page.getByRole('link', { name: 'Text' }).click()
  await page.getByRole('textbox', { name: 'Text' }).waitFor()
  expect(await hasEditor()).toBe(true)
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('lazy')
})

test.each(['light', 'dark'] as const)('on a %s phone the page fits, and axe finds no fault', async (colorScheme) => {
  const { page } = await join('phone', 'Ada', { colorScheme, viewport: { width: 360, height: 640 } })
  const edges = await page
    .locator('a, button, input, .sheet')
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect()).flatMap(({ left, right }) => [left, right]))
  expect(edges.filter((x) => x < 0 || x > 360)).toEqual([])
  expect(await violationsOf(page, { preload: true })).toEqual([])
})

test('a user types on while a backend rewrites another paragraph, as JSON and as Markdown', async () => {
  const [backend, options] = [new Symphony({ url: server.url }), { root: 'text' }]
  await backend.appendRichText('agent', 'A rough draft.\n\nNotes:', options)
  const ada = await join('agent', 'Ada')
  await expect.poll(ada.blocks).toEqual(['A rough draft.', 'Notes:'])
  await ada.goTo('End', 1)

  const polish = async (page) => {
    await ada.type(' one')
    page.content[0].content[0].text = 'A polished draft.'
    return page
  }
  await backend.editRichText('agent', polish, options)
  await expect.poll(ada.blocks).toEqual(['A polished draft.', 'Notes: one'])

  const url = `${server.httpUrl}/api/rooms/agent/rich-text?root=text`
  async function rewrite() {
    const read = await fetch(url)
    const body = `# Title\n\n${(await read.text()).replace('polished draft', '**final** text')}`
    const headers = { 'content-type': 'text/markdown', 'if-match': read.headers.get('etag') }
    return (await fetch(url, { method: 'PUT', body, headers })).status
  }
  const typing = ada.page.keyboard.type(' two three four', { delay: 100 })
  await Promise.all([typing, expect.poll(rewrite, { timeout: 60_000 }).toBe(204)])
  await expect.poll(ada.outline).toContain('bold("final")')
  await ada.type(' five')
  await expect
    .poll(() => backend.getRichText('agent', options))
    .toBe('# Title\n\nA **final** text.\n\nNotes: one two three four five\n')
})
