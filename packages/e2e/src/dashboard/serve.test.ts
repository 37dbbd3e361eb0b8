// A single production server's dashboard, behind the shipped proxies with TLS.
import { Symphony } from '@symphony/node'
import { type Child, freePort, INSTALL_TIMEOUT_MS, type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { withReusedPages } from '../browser/browser.ts'
import { BALANCERS } from '../docker/testing/balancers.ts'
import { dashboardBehaviour, type Site } from './behaviour.ts'
import { openDashboard } from './viewer.ts'

const secret = 'a secret of at least thirty-two characters'
const openPage = withReusedPages()
const proxies: Child[] = []
const addresses: Record<string, string> = {}
let server: Served
let site: Site

async function view(proxy: string, path?: string) {
  const viewer = await openDashboard(openPage, addresses[proxy] as string, { ignoreHTTPSErrors: true })
  await viewer.go(path)
  await viewer.logIn(await site.backend.token({ user: 'ops', admin: true }))
  await expect.poll(viewer.status).toBe('Live')
  return viewer
}

beforeAll(async () => {
  server = await serve({ env: { SYMPHONY_SECRET: secret, SYMPHONY_AUTH: undefined } })
  const { port } = server
  for (const [kind, start] of Object.entries(BALANCERS)) {
    const tlsPort = await freePort()
    const { child } = await start(await freePort(), { sync1: port, sync2: port, sync3: port, dashboard: port }, tlsPort)
    proxies.push(child)
    addresses[kind] = `https://127.0.0.1:${tlsPort}/dashboard/`
  }
  site = {
    backend: new Symphony({ url: server.httpUrl, secret }),
    socketUrl: server.url,
    view: (path) => view('nginx', path),
  }
}, INSTALL_TIMEOUT_MS)
afterAll(() => Promise.all([server, ...proxies].map((program) => program?.stop())))

dashboardBehaviour(() => site)

test.each(Object.keys(BALANCERS))(
  'behind %s, a login is Secure and outlasts a kill, and so does a logout',
  async (proxy) => {
    const { page, go, button, status } = await view(proxy)
    const cookies = await page.context().cookies()
    expect(cookies).toMatchObject([{ secure: true, httpOnly: true }])
    await server.kill()
    await expect.poll(status).toBe('Offline')
    await server.restart()
    await expect.poll(status).toBe('Live')

    await button('Log out').click()
    await button('Log in').waitFor()
    await server.restart()
    await page.context().addCookies(cookies)
    await expect.poll(async () => (await go())?.status()).toBe(200)
    await button('Log in').waitFor()
  },
)
