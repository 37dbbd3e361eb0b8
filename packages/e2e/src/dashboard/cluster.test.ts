import { Symphony } from '@symphony/node'
import { type Cluster, freePort, INSTALL_TIMEOUT_MS, type PostgresService, startPostgres } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { withReusedPages } from '../browser/browser.ts'
import { testCluster } from '../testing/services.ts'
import { dashboardBehaviour, enter, type Site } from './behaviour.ts'
import { openDashboard, roomPath } from './viewer.ts'

const openPage = withReusedPages()
let postgres: PostgresService
let cluster: Cluster
let dashboard: NonNullable<Cluster['dashboard']>
let site: Site

beforeAll(async () => {
  const balancerPort = await freePort()
  postgres = await startPostgres()
  cluster = await testCluster({
    postgres,
    dashboard: true,
    balancerPort,
    env: { SYMPHONY_AUTH: 'on', SYMPHONY_DASHBOARD: 'true' },
  })
  dashboard = cluster.dashboard as typeof dashboard
  site = {
    backend: new Symphony({ url: `http://127.0.0.1:${balancerPort}`, secret: cluster.secret }),
    socketUrl: `ws://127.0.0.1:${balancerPort}`,
    async view(path) {
      const viewer = await openDashboard(openPage, dashboard.url)
      await viewer.go(path)
      await viewer.logIn(await site.backend.token({ user: 'ops', admin: true }))
      await expect.poll(viewer.status).toBe('Live')
      return viewer
    },
  }
}, INSTALL_TIMEOUT_MS)
afterAll(async () => {
  await cluster?.stop()
  await postgres?.stop()
})

dashboardBehaviour(() => site)

test('a room shows its server and those that its users came through, and each user counts once', async () => {
  const [first, second] = cluster.servers
  for (const { url } of [first, second, second]) await enter({ ...site, socketUrl: url }, 'routed')
  const { panel, text, figure, goToRoom, expectAccessible } = await site.view()
  await expect.poll(figure('Connections')).toBe('3')
  const counts = async () => Array.from((await text('Servers')()).matchAll(/Connections\s+(\d+)/g), ([, n]) => n).sort()
  await expect.poll(counts).toEqual(['1', '2'])

  await goToRoom('routed')
  const lines = async () => (await panel('Server').getByRole('list').first().innerText()).replace(/\s+/g, ' ')
  await expect.poll(lines).toMatch(/^(\S+) 3 connections directly (1 through (?!\1 )\S+ 2|2 through (?!\1 )\S+ 1)$/)
  await expectAccessible()
})

test('only an admin logs in; the login outlasts a reload, and ends with a logout or its token', async () => {
  const { page, go, logIn, alerts, status, button, expectAccessible } = await openDashboard(openPage, dashboard.url)
  await go('rooms')
  await logIn(await site.backend.token({ user: 'guest', rooms: { '*': 'write' } }))
  await expect.poll(alerts).toMatch(/admin/i)
  await expectAccessible()
  expect(await page.context().cookies()).toEqual([])

  await logIn(await dashboard.token())
  await page.getByRole('heading', { name: 'Rooms' }).waitFor()
  await page.reload()
  await expect.poll(status).toBe('Live')
  expect(await page.evaluate('[document.cookie, localStorage.length, sessionStorage.length]')).toEqual(['', 0, 0])
  await button('Log out').click()
  await button('Log in').waitFor()
  await page.reload()
  await button('Log in').waitFor()

  await logIn(await site.backend.token({ user: 'brief', admin: true, ttlSeconds: 5 }))
  await page.getByText('Your login has ended').waitFor()
})

test('a sync server that is asked to has the dashboard too, where a logout on another holds', async () => {
  const { page, button } = await site.view()
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join()
  const statuses = () =>
    Promise.all(
      cluster.servers.map(
        async ({ httpUrl }) => (await fetch(`${httpUrl}/dashboard/api/rooms`, { headers: { cookie } })).status,
      ),
    )
  expect(await statuses()).toEqual([200, 200])
  await button('Log out').click()
  await button('Log in').waitFor()
  await expect.poll(statuses).toEqual([401, 401])
})

test('with Postgres down it says so, shows no figure, still shows a document, and recovers', async () => {
  await site.backend.edit('steady', (doc) => doc.getText('body').insert(0, 'still here'))
  const { page, figure, alerts, status, goToRoom, text, expectAccessible } = await site.view()
  await postgres.stop()
  try {
    await expect.poll(alerts).toContain('Postgres does not answer')
    expect(await page.locator('.figure').allInnerTexts()).toEqual(Array(6).fill('–'))
    expect(await alerts()).not.toContain('sync servers')
    await expectAccessible()
    await goToRoom('steady')
    await expect.poll(text('Document')).toContain('still here')
  } finally {
    await postgres.start()
  }
  await expect.poll(status).toBe('Live')
  await expect.poll(figure('Size')).toMatch(/\d B/)
  expect(await alerts()).toBe('')
})

test('with its own server down it says so, shows no figure, and recovers', async () => {
  const { figure, alerts, status } = await site.view()
  await dashboard.kill()
  try {
    await expect.poll(alerts).toContain('The dashboard’s server does not answer')
    expect(await figure('Stored rooms')()).toBe('–')
  } finally {
    await dashboard.restart()
  }
  await expect.poll(status).toBe('Live')
  expect(await figure('Stored rooms')()).toMatch(/^\d+$/)
})

test('with the sync servers down it says so, shows no document, and recovers', async () => {
  await site.backend.edit('outage', (doc) => doc.getText('body').insert(0, 'kept'))
  const { page, alerts, status, text } = await site.view(roomPath('outage'))
  await expect.poll(text('Document')).toContain('kept')
  await Promise.all(cluster.servers.map((server) => server.kill('SIGTERM')))
  await expect.poll(alerts).toContain('The sync servers do not answer')
  for (const panel of ['Document', 'Here now']) await expect.poll(text(panel)).toContain('Not available')
  expect(await alerts()).not.toContain('Postgres')

  await Promise.all(cluster.servers.map((server) => server.restart()))
  await expect.poll(text('Document')).toContain('kept')
  await expect.poll(status).toBe('Live')
  await page.getByRole('link', { name: 'Overview' }).click()
  await expect.poll(async () => (await text('Servers')()).match(/Live|Gone/g)).toEqual(['Live', 'Live', 'Gone', 'Gone'])
})

test("a killed server's connections leave the counts", async () => {
  const [victim] = cluster.servers
  const { figure, text } = await site.view()
  await enter({ ...site, socketUrl: victim.url }, 'stranded')
  await expect.poll(figure('Connections')).toBe('1')
  await victim.kill()
  await expect.poll(figure('Connections'), { timeout: 40_000, interval: 500 }).toBe('0')
  expect((await text('Servers')()).match(/Live/g)).toHaveLength(1)
})
