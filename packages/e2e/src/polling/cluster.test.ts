import { type Cluster, INSTALL_TIMEOUT_MS, type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { bundle } from '../../../client/src/testing/bundle.ts'
import { withChromium } from '../browser/browser.ts'
import { WhiteboardUser } from '../browser/whiteboard-user.ts'
import { testCluster } from '../testing/services.ts'
import { allSynced, office, visit } from './office.ts'

let otherOrigins = []
const openPage = withChromium(() => otherOrigins)
let cluster: Cluster
let dev: Served

beforeAll(async () => {
  ;[cluster, dev] = await Promise.all([testCluster(), serve({ command: 'dev' })])
}, INSTALL_TIMEOUT_MS)
afterAll(() => Promise.all([cluster?.stop(), dev?.stop()]))

test('P2: the whiteboard works through a proxy that refuses upgrades, holds replies and alternates servers', async () => {
  const proxy = await office(cluster.servers, { pagesPort: dev.port })
  const join = async (name) => {
    const user = new WhiteboardUser(await openPage(`${proxy.url}/?room=office`))
    await user.rename(name)
    await expect.poll(user.status).toBe('Saved')
    return user
  }
  const [ada, bo] = [await join('Ada'), await join('Bo')]
  await ada.draw('rectangle', [400, 200], [500, 300])
  await expect.poll(bo.kinds).toEqual(['rectangle'])
  await expect.poll(bo.cursors).toEqual(['Ada'])
  await bo.draw('ellipse', [600, 200], [700, 300])
  await expect.poll(ada.kinds).toEqual(['rectangle', 'ellipse'])
  await expect.poll(bo.status).toBe('Saved')
  await bo.page.goto('about:blank')
  await expect.poll(ada.people).toEqual(['Ada (you)'])
  expect(proxy.seen.upgrades).toBeGreaterThan(0)
})

test('a page of another origin polls, with no preflight', async () => {
  const proxy = await office(cluster.servers)
  const page = await openPage(`${dev.httpUrl}/healthz`)
  otherOrigins = [proxy.url.replace('ws', 'http')]
  const source = `import { SymphonyClient } from './index.ts'; globalThis.SymphonyClient = SymphonyClient`
  await page.addScriptTag({ content: await bundle(source, undefined, 'iife') })
  await page.evaluate((url) => {
    const room = new SymphonyClient(url).enter('abroad')
    room.newText('text').insert(0, 'from abroad')
    return room.saved()
  }, proxy.url)
  const { text } = visit(proxy, {}, 'abroad')
  await expect.poll(() => text.toString()).toBe('from abroad')
  expect(proxy.seen.preflights).toBe(0)
})

test('P1, P2: when the server that has a connection is killed, its client goes on at another', async () => {
  const [first, second] = cluster.servers
  const proxy = await office([first])
  const [ada, bo] = [visit(proxy), visit(second)]
  await allSynced(ada, bo)
  proxy.targets[0] = second.port
  ada.text.insert(0, 'forwarded')
  await ada.room.saved()
  expect(ada.statuses).toEqual(['connected'])

  await first.kill()
  ada.text.insert(9, ', then moved')
  await ada.room.saved()
  await expect.poll(() => bo.text.toString()).toBe('forwarded, then moved')
  expect([ada.statuses, ada.errors]).toEqual([['connected', 'reconnecting', 'connected'], []])
})
