import { execFile, spawnSync } from 'node:child_process'
import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { Hocuspocus } from '@hocuspocus/server'
import { Symphony } from '@symphony/node'
import { INSTALL_TIMEOUT_MS, requireProgram, type Served, serve } from '@symphony/testkit'
import express from 'express'
import type { Page } from 'playwright-core'
import { afterAll, beforeAll, expect, test, vi } from 'vitest'
import { all, write } from '../backend/testing/backend.ts'
import { withReusedPages } from '../browser/browser.ts'
import { storageSettled } from '../browser/storage.ts'
import { Writer } from '../browser/writer.ts'
import { appendText, testServer } from '../testing/harness.ts'
import { upgradeStatus } from '../testing/stock-client.ts'
import { extractGuides, filesOf, serveGuide } from './guide.ts'

const SECRET = 'a secret that only these tests know'
const RECORD_TYPES = fileURLToPath(new URL('record-types.ts', import.meta.url))

// While its socket fails, the SDK tries the server over HTTP.
const openPage = withReusedPages(() => [server.httpUrl])
let server: Served
let symphony: Symphony
let root: string

beforeAll(async () => {
  // As `npm start` runs it, and with a secret so that it checks the tokens that it is given.
  server = await serve({ command: 'dev', env: { SYMPHONY_AUTH: undefined, SYMPHONY_SECRET: SECRET } })
  symphony = new Symphony({ url: server.httpUrl, secret: SECRET })
  root = extractGuides(server.port)
  vi.stubEnv('SYMPHONY_SECRET', SECRET)
})
afterAll(async () => {
  await server?.stop()
  if (root) rmSync(root, { recursive: true })
})

const textOf = (page: Page, selector: string) => () => page.locator(selector).textContent()
const statusOf = (page: Page) => textOf(page, '[role=status]')
const itemsOf = (page: Page) => () => page.getByRole('listitem').allTextContents()

async function add(page: Page, text: string) {
  await page.getByRole('textbox').fill(text)
  await page.keyboard.press('Enter')
}

test('every guide has a test here, and no block of code escapes it', () => {
  expect(readdirSync(root).sort()).toEqual([
    'agent',
    'auth',
    'editors',
    'first-app',
    'migrating',
    'offline',
    'page-tree',
    'postgres',
    'react',
    'testing',
  ])
  expect(() => filesOf('```ts\nconst unnamed = 1\n```\n')).toThrow('needs a file name')
})

test("the guides, and a record's misuses, pass a strict type check against the built packages", () => {
  const compilerOptions = {
    target: 'ES2022',
    module: 'Preserve',
    jsx: 'react-jsx',
    types: ['node'],
    strict: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    allowImportingTsExtensions: true,
    skipLibCheck: true,
    noEmit: true,
  }
  const project = join(root, 'first-app/tsconfig.check.json')
  writeFileSync(project, JSON.stringify({ compilerOptions, include: ['../*/*', RECORD_TYPES] }))
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc')
  const { status, stdout } = spawnSync(process.execPath, [tsc, '-p', project], { encoding: 'utf8', timeout: 110_000 })
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' })
})

test('testing: its test passes, and ends by itself', () => {
  const options = { cwd: join(root, 'testing'), encoding: 'utf8', timeout: 60_000 }
  const { status, stdout } = spawnSync(process.execPath, ['--test', '--test-reporter=tap'], options)
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('# pass 1') })
})

test('first app: two windows share a list, undo their own items and merge after an outage', async () => {
  const url = await serveGuide(join(root, 'first-app'))
  const [ada, bo] = await Promise.all([openPage(url), openPage(url)])
  for (const page of [ada, bo]) await expect.poll(statusOf(page)).toBe('2 here, connected, saved')
  await add(ada, 'Milk')
  await expect.poll(itemsOf(bo)).toEqual(['Bread', 'Milk'])
  await add(bo, 'Tea')
  await expect.poll(itemsOf(ada)).toEqual(['Bread', 'Milk', 'Tea'])
  await ada.getByRole('button', { name: 'Undo' }).click()
  await expect.poll(itemsOf(bo)).toEqual(['Bread', 'Tea'])

  await server.kill()
  await add(ada, 'Jam')
  await expect.poll(statusOf(ada)).toBe('1 here, reconnecting, offline')
  await server.restart()
  await expect.poll(itemsOf(bo)).toEqual(['Bread', 'Tea', 'Jam'])
})

test('P5, auth: each kind of user gets what the table says', async () => {
  const { tokenRoute, disconnect } = await import(join(root, 'auth/tokens.ts'))
  const users = new Map([
    ['ada', { id: 'ada', name: 'Ada', team: 'acme', isGuest: false }],
    ['bo', { id: 'bo', name: 'Bo', team: 'acme', isGuest: true }],
    ['cy', { id: 'cy', name: 'Cy', team: 'other', isGuest: false }],
  ])
  const route = tokenRoute(async (request: express.Request) => users.get(request.get('x-session')))
  const url = await serveGuide(join(root, 'auth'), express().get('/token', route))
  const visit = async (id: string) => statusOf(await openPage(url, { extraHTTPHeaders: { 'x-session': id } }))

  const [ada, bo, cy, stranger] = await Promise.all(['ada', 'bo', 'cy', 'nobody'].map(visit))
  await expect.poll(ada).toBe('Ada may write')
  await expect.poll(bo).toBe('Bo may read')
  await expect.poll(cy).toBe('Closed: forbidden')
  await expect.poll(stranger).toBe('Closed: no_token')
  users.delete('ada')
  await disconnect('ada')
  await expect.poll(ada).toBe('Closed: no_token')
})

test('React: items, ticks, presence and undo are shared', async () => {
  const url = await serveGuide(join(root, 'react'))
  const [ada, bo] = await Promise.all([openPage(url), openPage(url)])
  await ada.getByRole('textbox').fill('Ship')
  await expect.poll(statusOf(bo)).toBe('1 typing')
  await ada.keyboard.press('Enter')
  await expect.poll(statusOf(bo)).toBe('saved')
  await bo.getByRole('checkbox', { name: 'Ship' }).click()
  await ada.getByRole('checkbox', { name: 'Ship', checked: true }).waitFor()
  await add(ada, 'Rest')
  await expect.poll(itemsOf(bo)).toEqual(['Ship', 'Rest'])
  await bo.getByRole('button', { name: 'Undo' }).click()
  await ada.getByRole('checkbox', { name: 'Ship', checked: false }).waitFor()
  expect(await itemsOf(ada)()).toEqual(['Ship', 'Rest'])
})

test('editors: Tiptap and CodeMirror share text and carets, and undo only their own', async () => {
  const url = await serveGuide(join(root, 'editors'))
  const [ada, bo] = (await Promise.all([openPage(`${url}/?name=Ada`), openPage(`${url}/?name=Bo`)])).map(
    (page) => new Writer(page),
  )
  await ada.goTo('End')
  await ada.type('Hello')
  await expect.poll(bo.blocks).toEqual(['Hello'])
  await expect.poll(bo.carets).toEqual(['Ada'])

  const code = async () => (await symphony.getJson('article')).code
  await ada.page.locator('.cm-content').click()
  await ada.type('a')
  await expect.poll(textOf(bo.page, '.cm-ySelectionInfo')).toBe('Ada')
  await expect.poll(textOf(bo.page, '.cm-line')).toContain('a\u2060')
  await bo.page.locator('.cm-content').click()
  await bo.type('b')
  await expect.poll(textOf(ada.page, '.cm-line')).toContain('b')
  await ada.page.keyboard.press('ControlOrMeta+z')
  await expect.poll(code).toBe('b')
  expect(await bo.blocks()).toEqual(['Hello'])

  await ada.goTo('End')
  await ada.type('\n- milk')
  await expect.poll(bo.blocks).toEqual(['Hello', 'milk'])
  await bo.goTo('End', 1)
  await bo.type('\neggs')
  await expect.poll(ada.blocks).toEqual(['Hello', 'milkeggs'])
  await ada.undoAll()
  for (const user of [ada, bo]) await expect.poll(user.outline).toBe('bulletList(listItem(paragraph("eggs")))')
})

test('P6, offline: notes outlive a reload, a deleted room leaves them readable, and logging out erases them', async () => {
  const page = await openPage(await serveGuide(join(root, 'offline')))
  await add(page, 'Heron')
  await expect.poll(statusOf(page)).toBe('connected, saved')

  await server.kill()
  await add(page, 'Otter')
  await storageSettled(page)
  await page.reload()
  await expect.poll(textOf(page, '#notes')).toBe('Heron\nOtter')
  await expect.poll(statusOf(page)).toMatch(/connecting, offline$/)
  await server.restart()
  await expect.poll(statusOf(page)).toBe('connected, saved')
  expect(await symphony.getJson('field-notes')).toEqual({ notes: ['Heron', 'Otter'] })

  await symphony.deleteRoom('field-notes')
  await expect.poll(textOf(page, '[role=alert]')).toBe('These notes were deleted.')
  await symphony.createRoom('field-notes')
  await storageSettled(page)
  await page.reload()
  await expect.poll(textOf(page, '#recovered')).toBe('Heron\nOtter')
  await expect.poll(statusOf(page)).toBe('connected, saved')
  expect(await textOf(page, '#notes')()).toBe('')

  const asked = []
  page.once('dialog', (dialog) => {
    asked.push(dialog.message())
    return dialog.accept()
  })
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Log out' }).click()])
  expect(asked).toEqual(['Some notes are not saved yet. Log out and lose them?'])
  await expect.poll(statusOf(page)).toBe('connected, saved')
  await storageSettled(page)
  expect(await textOf(page, '#recovered')()).toBe('')
})

test('migrating: the Hocuspocus provider edits with a token from the backend, and is told of a deletion', async () => {
  const folder = join(root, 'migrating')
  const token = await symphony.token({ user: 'ada', rooms: { 'acme/*': 'write' } })
  const app = express().get('/token', (_request, response) => void response.send(token))
  const script = `import { provider } from './provider.ts'; window.provider = provider`
  writeFileSync(join(folder, 'index.html'), `<script type="module">${script}</script>`)
  await symphony.edit('acme/handbook', (doc) => doc.getText('text').insert(0, 'Be kind'))
  const page = await openPage(await serveGuide(folder, app))
  await page.waitForFunction('window.provider?.synced')
  await page.evaluate(`provider.document.getText('text').insert(7, '!')`)
  await page.waitForFunction('!provider.hasUnsyncedChanges')
  expect(Object.values(await symphony.getJson('acme/handbook'))).toEqual(['Be kind!'])

  const [dialog] = await Promise.all([page.waitForEvent('dialog'), symphony.deleteRoom('acme/handbook')])
  expect(dialog.message()).toBe('4410: the room was deleted')
  await dialog.dismiss()
})

test('P5, page tree: pages are listed, moved and deleted, and each token sees its own', async () => {
  const folder = join(root, 'page-tree')
  const { createPage, renamePage, movePage, childrenOf, deletePage } = await import(join(folder, 'pages.ts'))
  const { userToken, indexerToken } = await import(join(folder, 'tokens.ts'))
  const { readPages } = await import(join(folder, 'indexer.ts'))
  const titlesIn = (parent: string) => async () => (await childrenOf(parent)).map(({ title }) => title)
  const plans = await createPage('wiki/docs', 'Plans')
  const [spring, autumn] = [await createPage(plans, 'Spring'), await createPage(plans, 'Fall')]
  const pay = await createPage('wiki/hr', 'Pay')
  await createPage('rival/docs', 'Secrets')
  await renamePage(autumn, 'Autumn')
  await expect.poll(titlesIn(plans)).toEqual(['Autumn', 'Spring'])
  await expect.poll(titlesIn('wiki/docs')).toEqual(['Plans'])
  await movePage(autumn, spring)
  await expect.poll(titlesIn(spring)).toEqual(['Autumn'])
  await expect(movePage(plans, autumn)).rejects.toThrow('inside itself')
  await expect(movePage(plans, pay)).rejects.toThrow('stays in its space')

  const statusOf = async (page: string, isInHr: boolean) =>
    upgradeStatus(server.url, `${page}?token=${await userToken({ id: 'ada', team: 'wiki', isInHr })}`)
  expect([await statusOf(plans, false), await statusOf(pay, false), await statusOf(pay, true)]).toEqual([101, 403, 101])

  await write(symphony, spring, 'Sow')
  const indexed = await all(readPages(() => indexerToken('wiki')))
  expect(Object.fromEntries(indexed.map(({ title, content }) => [title, content]))).toEqual({
    Plans: {},
    Spring: { text: 'Sow' },
    Autumn: {},
  })

  // The catalog still lists it under its old parent.
  await movePage(autumn, plans)
  await deletePage(spring)
  expect((await symphony.getRoom(autumn)).metadata.parent).toBe(plans)
  await expect.poll(titlesIn(plans)).toEqual(['Autumn'])

  await deletePage(plans)
  expect(await all(readPages(() => indexerToken('wiki')))).toEqual([])
})

test('migrating: documents are copied, twice without harm, and both kinds of client share them', async () => {
  const folder = join(root, 'migrating')
  const { copyFromHocuspocus, copyFromYWebsocket } = await import(join(folder, 'copy.ts'))
  const hocuspocus = new Hocuspocus()
  const held = await hocuspocus.openDirectConnection('handbook')
  for (const word of ['Be ', 'kind']) {
    await held.transact((doc) => doc.getText('text').insert(doc.getText('text').length, word))
    await copyFromHocuspocus(hocuspocus, 'handbook')
  }
  await held.disconnect()

  // A second Symphony stands in for the old server: it speaks the same protocol.
  const old = await testServer()
  await appendText(old, 'minutes', 'Agreed')
  await copyFromYWebsocket(`${old.url}/rooms`, 'minutes')
  expect(Object.values(await symphony.getJson('minutes'))).toEqual(['Agreed'])
  await old.kill()
  await expect(copyFromYWebsocket(`${old.url}/rooms`, 'minutes')).rejects.toThrow('Could not read minutes')

  const script = `import * as stock from './stock.ts'; import * as sdk from './sdk.ts'; window.clients = { stock, sdk }`
  writeFileSync(join(folder, 'index.html'), `<script type="module">${script}</script>`)
  const page = await openPage(await serveGuide(folder))
  const read = (client: string) => () => page.evaluate(`clients.${client}.doc.getText('text').toString()`)
  await expect.poll(read('stock')).toBe('Be kind')
  await page.evaluate(`clients.stock.doc.getText('text').insert(7, '!')`)
  await expect.poll(read('sdk')).toBe('Be kind!')
})

test('agent: from Node, it rewrites one paragraph while another changes, and then appends', async () => {
  const { improve, summarize } = await import(join(root, 'agent/agent.ts'))
  await symphony.appendRichText('acme/node', '# Plan\n\nTODO: say when\n\nBy Ada')
  await improve('acme/node', async (task) => {
    await symphony.edit('acme/node', (doc) => doc.getXmlFragment('default').get(2).get(0).insert(6, ' and Bo'))
    return `Asked to ${task}.`
  })
  await summarize('acme/node', async (prompt) => `*${prompt.match(/By .*/)}*`)
  expect(await symphony.getRichText('acme/node')).toBe(
    '# Plan\n\nAsked to say when.\n\nBy Ada and Bo\n\n## Summary\n\n*By Ada and Bo*\n',
  )
})

test(
  'agent: from Python, with a scoped token, it reads again when someone wrote first',
  async () => {
    await symphony.appendRichText('acme/py', '# Plan 😀\n\nTODO: say when\n\nBy Ada')
    const token = await symphony.token({ user: 'agent', rooms: { 'acme/*': 'write' }, can: { 'acme/*': ['api'] } })
    // Its first write comes after someone else's.
    const script = `
from agent import *
rivals = ['Late']
def change(page):
    if rivals: append('acme/py', rivals.pop())
    return page.replace('Ada', 'Bo')
improve('acme/py', lambda task: f'Asked to {task}.')
rewrite('acme/py', change)`
    const options = { cwd: join(root, 'agent'), env: { ...process.env, SYMPHONY_TOKEN: token, no_proxy: '*' } }
    await promisify(execFile)(await requireProgram('python'), ['-c', script], options)
    expect(await symphony.getRichText('acme/py')).toBe('# Plan 😀\n\nAsked to say when.\n\nBy Bo\n\nLate\n')
  },
  INSTALL_TIMEOUT_MS,
)
