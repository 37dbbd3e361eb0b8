import { writeFileSync } from 'node:fs'
import { join as joinPath } from 'node:path'
import { freePort, symphony, tempDir } from '@symphony/testkit'
import { describe, expect, onTestFinished, test } from 'vitest'
import { appendText, join, lineTo, readText, testServer } from './testing/harness.ts'
import { restartHere, serverHere } from './testing/server-here.ts'
import { upgradeStatus } from './testing/stock-client.ts'

const statusOf = async (url: string) => (await fetch(url)).status

/** Runs a command that must not start, and gives the one line that says why. */
async function refusal(args: string[], env: NodeJS.ProcessEnv = {}) {
  const usable = { SYMPHONY_AUTH: 'off', SYMPHONY_PORT: String(await freePort()), SYMPHONY_DATA_DIR: tempDir() }
  const child = symphony(args, { ...usable, ...env })
  onTestFinished(async () => void (await child.kill()))
  expect(await child.exited).toEqual({ code: 1, signal: null })
  expect(child.output()).toMatch(/^symphony: .+\n$/)
  return child.output()
}

describe('the start stops with one line', () => {
  test.each([
    [['serve'], { SYMPHONY_AUTH: '' }, 'SYMPHONY_AUTH=off'],
    [['serve'], { SYMPHONY_WEBHOOK_URL: 'http://127.0.0.1/hooks' }, 'need SYMPHONY_WEBHOOK_SECRET'],
    [['dev'], { SYMPHONY_WEBHOOK_SECRET: 'whsec_c2VjcmV0' }, 'need SYMPHONY_WEBHOOK_URL'],
    [['serve'], { SYMPHONY_POSTGRES_URL: 'postgres://127.0.0.1/rooms' }, 'a cluster also needs SYMPHONY_REDIS_URL'],
    [['serve'], { SYMPHONY_PORT: 'http' }, 'SYMPHONY_PORT needs a whole number'],
    [['serve', '--max-document-bytes', 'lots'], {}, '--max-document-bytes needs a size'],
    [['serve', '--prot', '1'], {}, "unknown option '--prot'"],
    [['dev', '--host', '0.0.0.0'], {}, 'loopback'],
  ])('for %j with %j', async (args, env, reason) => {
    expect(await refusal(args, env)).toContain(reason)
  })

  test('for a taken port or a locked folder, and the first server goes on', async () => {
    const server = await testServer()
    expect(await refusal(['serve', '--port', String(server.port)])).toContain(String(server.port))
    expect(await refusal(['serve', '--data-dir', server.dataDir])).toContain(server.dataDir)
    await appendText(server, 'room', 'unharmed')
    await restartHere(server)
    expect(await readText(server, 'room')).toBe('unharmed')
  })

  test.each([
    ['absent.mjs', null, 'and there is no such file'],
    ['syntax.mjs', 'export default {', 'failed to load: SyntaxError'],
    ['lacking.mjs', 'import "not-installed"', "Cannot find package 'not-installed'"],
    ['busy.mjs', 'setInterval(() => {}, 1000); throw new Error("no\\ndatabase")', 'failed to load: Error: no database'],
    ['named.mjs', 'export function validate() {}', 'whose default export must be the hooks'],
    ['promise.mjs', 'export default Promise.resolve({ validate() {} })', 'whose default export must be the hooks'],
    ['misspelt.mjs', 'export default { onStore() {} }', 'where onStore is not a hook'],
    ['common #1.cjs', 'exports.__esModule = true; exports.default = { store: 1 }', 'the hook store must be a function'],
  ])('for the hooks in %s', async (name, source, reason) => {
    const file = joinPath(tempDir(), name)
    if (source) writeFileSync(file, source)
    const line = await refusal(['serve'], { SYMPHONY_HOOKS: file })
    expect(line).toContain(`SYMPHONY_HOOKS or --hooks names ${file}, `)
    expect(line).toContain(reason)
  })

  test('for a folder that is a file, or a store that is no database', async () => {
    const folder = tempDir()
    const file = joinPath(folder, 'symphony.db')
    writeFileSync(file, 'not a database, '.repeat(100))
    expect(await refusal(['serve', '--data-dir', file])).toContain(file)
    expect(await refusal(['serve', '--data-dir', folder])).toContain(folder)
  })
})

test('serve logs only JSON, and has no whiteboard unless asked', async () => {
  const server = await testServer()
  expect(await statusOf(`${server.httpUrl}/`)).toBe(404)
  // From 32 writers on, a document applies its updates in another way.
  for (let writer = 0; writer < 40; writer++) await appendText(server, 'room', 'a')
  await server.stop()
  const lines = server.output().trim().split('\n')
  for (const line of lines) expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: expect.any(String) })
  expect(server.output()).toContain(String(server.port))
})

test.each([{ command: 'dev', env: { SYMPHONY_AUTH: '' } }, { env: { SYMPHONY_DEMO: 'true' } }] as const)(
  'the whiteboard is served beside the rooms with %j',
  async (options) => {
    const server = await testServer(options)
    const page = await (await fetch(`${server.httpUrl}/`)).text()
    const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1]
    expect((await fetch(new URL(`${script}`, server.httpUrl))).headers.get('content-type')).toContain('javascript')
    await appendText(server, 'room', 'drawn')
    expect(await readText(server, 'room')).toBe('drawn')
  },
)

test('dev prints the address that it really has', async () => {
  const child = symphony(['dev', '--port', '0', '--data-dir', tempDir()])
  onTestFinished(async () => void (await child.kill()))
  const address = () => /http:\/\/127\.0\.0\.1:\d+\//.exec(child.output())?.[0]
  await child.waitUntil(() => address() !== undefined)
  expect(await statusOf(`${address()}readyz`)).toBe(200)
})

test("an idle connection is kept for longer than a balancer's 60 s", async () => {
  const { headers } = await fetch(`${(await serverHere()).httpUrl}/healthz`)
  expect(Number(/timeout=(\d+)/.exec(headers.get('keep-alive'))[1])).toBeGreaterThan(60)
})

test('a draining server is healthy but not ready, admits nobody, and outlasts a second signal', async () => {
  const server = await testServer()
  const statuses = () => Promise.all(['healthz', 'readyz'].map((path) => statusOf(`${server.httpUrl}/${path}`)))
  expect(await statuses()).toEqual([200, 200])

  // A client that does not answer its close keeps the drain going.
  const line = await lineTo(server)
  await join(line, 'room')
  line.stall()
  const exited = server.kill('SIGTERM')
  await expect.poll(statuses).toEqual([200, 503])
  expect(await upgradeStatus(server.url, 'room')).toBe(503)
  process.kill(server.pid, 'SIGTERM')
  line.restore()
  expect(await exited).toEqual({ code: 0, signal: null })
})
