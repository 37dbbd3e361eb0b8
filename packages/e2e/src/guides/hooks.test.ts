// The guides that need a server with hooks of their own.
import { rmSync, writeFileSync } from 'node:fs'
import { join as joinPath } from 'node:path'
import { Symphony } from '@symphony/node'
import { freePort, INSTALL_TIMEOUT_MS, postgresUrl, startPostgres } from '@symphony/testkit'
import express from 'express'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import * as Y from 'yjs'
import { withReusedPages } from '../browser/browser.ts'
import { Writer } from '../browser/writer.ts'
import { appendText, join, knock, readText, testServer } from '../testing/harness.ts'
import { SECRET, sign } from '../testing/tokens.ts'
import { extractGuides, serveGuide } from './guide.ts'

const SOON = { timeout: 60_000 }
const port = await freePort()
const openPage = withReusedPages(() => [`http://127.0.0.1:${port}`])
let root: string

beforeAll(() => {
  root = extractGuides(port)
  vi.stubEnv('SYMPHONY_SECRET', SECRET)
})
afterAll(() => rmSync(root, { recursive: true }))

test(
  'your own Postgres: a row becomes a room, follows its edits through an outage, and fills a new server',
  async () => {
    const postgres = await startPostgres()
    onTestFinished(() => postgres.stop())
    await postgres.query('CREATE TABLE pages (room text PRIMARY KEY, body text NOT NULL, state bytea)')
    await postgres.query("INSERT INTO pages VALUES ('plan', 'From the table'), ('late', 'Never blank')")
    const options = {
      args: ['--hooks', joinPath(root, 'postgres/hooks.js')],
      env: { DATABASE_URL: postgresUrl(postgres) },
    }
    const body = () => postgres.query("SELECT body FROM pages WHERE room = 'plan'")
    const server = await testServer(options)
    const offline = await join(server, 'plan')
    offline.close()
    await appendText(server, 'plan', ', edited\0')
    await expect.poll(body, SOON).toBe('From the table, edited')

    await postgres.stop()
    await appendText(server, 'plan', ' twice')
    expect((await (await knock(server, 'late')).closed).code).toBe(1013)
    await postgres.start()
    await expect.poll(body, SOON).toBe('From the table, edited twice')
    expect(await readText(server, 'late')).toBe('Never blank')

    const back = await join(await testServer(options), 'plan')
    Y.applyUpdate(back.doc, Y.encodeStateAsUpdate(offline.doc))
    expect(back.text.toString()).toBe('From the table, edited\0 twice')
  },
  INSTALL_TIMEOUT_MS,
)

test("an editor's schema: an old tab works until the page has a new node or mark, and cannot delete that", async () => {
  const env = { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET, SYMPHONY_HOOKS: joinPath(root, 'editors/hooks.js') }
  const server = await testServer({ port, env })
  const { tokenFor } = await import(joinPath(root, 'editors/tokens.ts'))
  const app = express().get('/token', async (request, response) => void response.send(await tokenFor('ada', request)))
  const html = '<p role="alert" hidden>Reload</p><div id="page"></div><script type="module" src="./tab.ts"></script>'
  writeFileSync(joinPath(root, 'editors/index.html'), html)
  const url = await serveGuide(joinPath(root, 'editors'), app)
  const symphony = new Symphony({ url: server.httpUrl, secret: SECRET })
  const stored = async () => JSON.stringify(await symphony.getJson('pages/plan'))
  const newer = await join(server, 'pages/plan', {
    token: sign({ sub: 'bo', rooms: { '*': 'write' }, info: { schema: 2 } }),
  })
  const page = newer.doc.getXmlFragment('default')

  const old = new Writer(await openPage(url))
  await old.goTo('End')
  await old.type('Hello')
  await expect.poll(() => page.toString(), SOON).toBe('<paragraph>Hello</paragraph>')
  page.push([new Y.XmlElement('callout')])
  await newer.saved()
  await old.page.getByRole('alert').waitFor()
  expect(await stored()).toContain('callout')

  page.delete(1)
  page.get(0).get(0).format(0, 2, { highlight: {} })
  await newer.saved()
  await (await openPage(url)).getByRole('alert').waitFor()
  expect(await stored()).toContain('highlight')
})
