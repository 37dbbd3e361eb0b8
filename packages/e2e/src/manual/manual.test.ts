import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import GithubSlugger from 'github-slugger'
import { marked } from 'marked'
import { expect, onTestFinished, test, vi } from 'vitest'
import { join as joinRoom, testServer } from '../testing/harness.ts'

const ROOT = fileURLToPath(new URL('../../../..', import.meta.url))
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const DOCS = readdirSync(join(ROOT, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name))
const PAGES = ['README.md', ...DOCS]

function tokensOf(markdown: string, ...types: string[]) {
  const found = []
  marked.walkTokens(marked.lexer(markdown), (token) => void (types.includes(token.type) && found.push(token)))
  return found
}

function anchorsOf(page: string) {
  const slugger = new GithubSlugger()
  return tokensOf(read(page), 'heading').map(({ text }) => slugger.slug(text))
}

/** The links within the repository, with their paths from its root. */
function linksOf(page: string, markdown = read(page)) {
  return tokensOf(markdown, 'link', 'image')
    .filter(({ href }) => !/^[a-z]+:/.test(href))
    .map(({ href }) => {
      const [file, anchor] = href.split('#')
      return { href, path: file ? join(dirname(page), file) : page, anchor }
    })
}

function brokenLinks(page: string, markdown?: string) {
  return linksOf(page, markdown)
    .filter(({ path, anchor }) => !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor)))
    .map(({ href }) => `${page}: ${href}`)
}

/** Each distinct text that the pattern's group matches, anywhere in the manual. */
function mentions(pattern: RegExp) {
  return [...new Set(PAGES.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => text)))].sort()
}

test('every relative link and anchor resolves', () => {
  expect(PAGES.flatMap((page) => brokenLinks(page))).toEqual([])
  const sample = '[a](#install) [b](#nowhere) ![c](none.png)\n\n| t |\n|---|\n| [d](docs/sdk.md#nowhere) |'
  expect(brokenLinks('README.md', sample)).toHaveLength(3)
})

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ path }) => path)
  expect(DOCS.filter((page) => !linked.includes(page))).toEqual([])
})

test('every script that the manual runs exists, and every tarball that it names has this version', () => {
  const { scripts, version } = JSON.parse(read('package.json'))
  const named = mentions(/npm run ([\w:-]+)/g)
  expect(named).toContain('package')
  expect(named.filter((name) => !(name in scripts))).toEqual([])
  expect(mentions(/symphony-\w+-([\w.-]+)\.tgz/g)).toEqual([version])
})

test("P1: the README's ten lines share edits and presence, and what they saved outlives a kill", async () => {
  const { text } = tokensOf(read('README.md'), 'code').find(({ lang }) => lang === 'js')
  expect(text.split('\n')).toHaveLength(10)
  const server = await testServer({ command: 'dev', env: { SYMPHONY_AUTH: undefined } })
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  // Inside this package, so that the import finds the SDK.
  const cache = join(ROOT, 'packages/e2e/.cache')
  mkdirSync(cache, { recursive: true })
  const folder = mkdtempSync(join(cache, 'readme-'))
  onTestFinished(() => {
    log.mockRestore()
    rmSync(folder, { recursive: true })
  })

  async function run(name: string) {
    const code = text.replace('127.0.0.1:4400', `127.0.0.1:${server.port}`)
    writeFileSync(join(folder, name), `${code}\nexport { client }`)
    const app = await import(join(folder, name))
    onTestFinished(() => app.client.logout())
    return app
  }

  const sun = { x: 40, y: 30 }
  const ada = await run('ada.js')
  await server.kill()
  // So that only the store can have brought the edit back.
  await ada.client.logout()
  await server.restart()
  const watcher = await joinRoom(server, 'acme/board')
  expect(watcher.doc.getMap('shapes').toJSON()).toEqual({ sun })

  await Promise.all([run('bo.js'), run('cy.js')])
  watcher.doc.getMap('shapes').set('moon', { x: 1, y: 2 })
  const printed = () => log.mock.calls.flat(2)
  await expect.poll(printed).toContainEqual({ sun, moon: { x: 1, y: 2 } })
  await expect.poll(printed).toContainEqual(expect.objectContaining({ presence: { cursor: { x: 10, y: 20 } } }))
})
