import { SymphonyClient } from '@symphony/client'
import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'
import { StoreRegistry } from '../../../react/src/store-registry.ts'
import { withReusedPages } from '../browser/browser.ts'
import { lineTo, testServer } from '../testing/harness.ts'
import { App } from './testing/App.tsx'
import { RoomProvider } from './testing/room.ts'
import { startSite } from './testing/site.ts'

const SECRET = 'a secret of more than thirty-two characters'
const openPage = withReusedPages()
let server: Served
let site: Awaited<ReturnType<typeof startSite>>

beforeAll(async () => {
  ;[server, site] = await Promise.all([serve({ command: 'dev', env: { SYMPHONY_SECRET: SECRET } }), startSite()])
})
afterAll(() => Promise.all([server?.stop(), site?.close()]))

const textsOf = (selector) => Array.from(document.querySelectorAll(selector), (one) => one.textContent)

async function open(first) {
  const page = await openPage(site.url)
  const show = (props) => page.evaluate((all) => show(all), { url: server.url, ...first, ...props })
  if (first) await show()
  return {
    page,
    show,
    sees: (id, text) => expect.poll(() => page.evaluate(textsOf, `#${id}`)).toEqual([text]),
    sockets: () => page.evaluate(() => sockets()),
    takeRenders: () => page.evaluate(() => renders.splice(0)),
    complaints: () => page.evaluate(() => complaints),
  }
}

async function join(id, presence = {}) {
  const client = new SymphonyClient(server.url, { WebSocket })
  const room = client.enter(id, { presence })
  onTestFinished(() => client.leave(id))
  await room.synced()
  const shapes = room.newMap('shapes')
  return { client, room, shapes, add: (name) => shapes.set(name, room.newNestedMap({ x: 0 })) }
}

test('under StrictMode one connection carries edits, undo, presence and events, and unmounting closes it', async () => {
  const bo = await join('strict')
  const events = []
  bo.room.subscribe('event', ({ event }) => events.push(event))
  const { page, sees, sockets, complaints } = await open({ id: 'strict', strict: true })
  await sees('status', 'strict connected saved')

  await page.click('#point')
  await expect.poll(() => bo.room.getOthers().map(({ presence }) => presence)).toEqual([{ name: 'Ada', x: 7 }])
  await page.click('#add')
  await expect.poll(() => bo.shapes.toJSON()).toEqual({ a: { x: 7 }, b: { x: 7 } })
  bo.add('c')
  await sees('shapes', 'a:7;b:7;c:0;')
  await page.click('#undo')
  await sees('shapes', 'c:0;')
  expect(await page.isDisabled('#undo')).toBe(true)
  await page.click('#redo')
  await expect.poll(() => bo.shapes.size).toBe(3)

  await page.click('#wave')
  await expect.poll(() => events).toEqual(['wave'])
  bo.room.broadcast('one')
  await sees('heard', 'one;')
  bo.room.broadcast('two')
  await sees('heard', 'one;two;')

  await sees('status', 'strict connected saved')
  await page.evaluate(() => unmount())
  await expect.poll(sockets).toEqual({ opened: 1, open: 0 })
  await expect.poll(() => bo.room.getOthers()).toEqual([])
  expect(await complaints()).toEqual([])
})

test('a component renders only when what it selected changed', async () => {
  const bo = await join('renders', { name: 'Bo', x: 0 })
  bo.room.bundle(() => {
    for (let index = 0; index < 1000; index++) bo.add(`s${index}`)
  })
  const { page, sees, takeRenders, complaints } = await open({ id: 'renders' })
  await sees('shape-s999', 's999:0;')
  await sees('people', 'Bo@0;')
  await join('renders', { name: 'Cy', x: 0 })
  await sees('people', 'Bo@0;Cy@0;')
  await takeRenders()

  bo.shapes.get('s1').set('unselected', 1)
  bo.room.newText('undeclared').insert(0, 'text')
  bo.shapes.get('s500').set('x', 1)
  await sees('shape-s500', 's500:1;')
  expect(await takeRenders()).toEqual(['shape s500'])

  bo.room.updatePresence({ x: 1 })
  await sees('people', 'Bo@1;Cy@0;')
  expect(await takeRenders()).toEqual(['person Bo'])

  bo.shapes.delete('s500')
  await expect.poll(() => page.locator('li').count()).toBe(999)
  expect(await complaints()).toEqual([])
})

test('a server renders the fallback with no connection, and the page hydrates it', async () => {
  const bo = await join('hydrate')
  bo.add('a')
  const client = new SymphonyClient(server.url)
  const enter = vi.spyOn(client, 'enter')
  const html = renderToString(createElement(App, { client, id: 'hydrate' }))
  expect(html).toContain('Entering')
  expect(enter).not.toHaveBeenCalled()

  const { sees, sockets, complaints } = await open({ id: 'hydrate', strict: true, html })
  await sees('shapes', 'a:0;')
  expect(await sockets()).toEqual({ opened: 1, open: 1 })
  expect(await complaints()).toEqual([])
})

test('a render that never commits opens nothing; a new id changes rooms; a hidden Activity leaves', async () => {
  ;(await join('first')).add('a')
  ;(await join('second')).add('b')
  const { page, show, sees, sockets, complaints } = await open({ id: 'first', strict: true, stuck: true })
  await sees('stuck', 'Stuck')
  expect(await sockets()).toEqual({ opened: 0, open: 0 })

  await show({ stuck: false })
  await sees('shapes', 'a:0;')
  await page.click('#add')
  await show({ stuck: false, id: 'second' })
  await sees('shapes', 'b:0;')
  expect(await page.isDisabled('#undo')).toBe(true)
  await expect.poll(sockets).toEqual({ opened: 2, open: 1 })

  await show({ stuck: false, id: 'second', hidden: true })
  await expect.poll(sockets).toEqual({ opened: 2, open: 0 })
  await show({ stuck: false, id: 'second' })
  await sees('status', 'second connected saved')
  expect(await sockets()).toEqual({ opened: 3, open: 1 })
  expect(await complaints()).toEqual([])
})

test('only readers of shared data suspend while the server is out of reach', async () => {
  const line = await lineTo(server)
  line.cut()
  const { page, sees } = await open({ id: 'late', url: line.url })
  await sees('loading', 'Loading')
  await sees('loaded', 'false')
  await page.click('#add')
  await sees('status', 'late connecting offline')

  line.restore()
  await sees('shapes', 'a:0;b:0;')
  await sees('loaded', 'true')
  await sees('status', 'late connected saved')
})

test('a room that closes stays readable, a remount enters anew, and one that cannot load reaches a boundary', async () => {
  const backend = new Symphony({ url: server.httpUrl, secret: SECRET })
  const { page, show, sees } = await open({ id: 'doomed', strict: true })
  await page.click('#add')
  await sees('status', 'doomed connected saved')
  await backend.deleteRoom('doomed')
  await sees('closed', 'room_deleted')
  await sees('error', 'room_deleted')
  await sees('shapes', 'a:0;b:0;')

  const late = await open({ id: 'doomed' })
  await late.sees('caught', 'room_deleted')

  await backend.createRoom('doomed')
  await show({ attempt: 2 })
  await sees('status', 'doomed connected saved')
  await sees('shapes', '')
})

test('a compacted room starts afresh by itself, says so once, and offers what was unsaved', async () => {
  const backend = new Symphony({ url: server.httpUrl, secret: SECRET })
  const [line, bo] = [await lineTo(server), await join('compacted')]
  bo.add('saved')
  const { page, sees, complaints } = await open({ id: 'compacted', strict: true, url: line.url })
  await sees('shapes', 'saved:0;')
  line.cut()
  await page.click('#add')
  await bo.room.saved()
  await backend.compactRoom('compacted')
  line.restore()

  await sees('set-aside', 'room_reset:a,b,saved;')
  await sees('status', 'compacted connected saved')
  await Promise.all([sees('shapes', 'saved:0;'), sees('error', 'room_reset'), sees('closed', '')])
  await page.click('#discard')
  await sees('set-aside', '')
  expect(await complaints()).toEqual([])
})

test("a refused subdocument's copy is offered, with what is written in it later", async () => {
  const small = await testServer({ env: { SYMPHONY_MAX_DOCUMENT_BYTES: '4KiB' } })
  await new Symphony({ url: small.url }).edit('book', (doc) => doc.getMap('pages').set('page', new Y.Doc()))
  const { page, sees } = await open({ id: 'book', url: small.url })
  await sees('status', 'book connected saved')
  await page.click('#write-page')
  await Promise.all([sees('set-aside', 'over_limit:s0;'), sees('error', 'subdoc_refused')])
  await page.click('#write-page')
  await sees('set-aside', 'over_limit:s0,s1;')
})

test('P7: an app that is refused each time it mounts stops starting afresh', async () => {
  const small = await testServer({ env: { SYMPHONY_MAX_DOCUMENT_BYTES: '4KiB' } })
  const { sees, sockets } = await open({ id: 'flooded', url: small.url, floods: true })
  await sees('closed', 'over_limit')
  await expect.poll(sockets).toEqual({ opened: 4, open: 0 })
})

test('logout under a mounted provider closes its room without a crash, and a remount enters again', async () => {
  const { page, show, sees, sockets, complaints } = await open({ id: 'logout', strict: true })
  await sees('status', 'logout connected saved')
  await page.evaluate(() => logout())
  await sees('closed', 'logged_out')

  await show({ attempt: 2 })
  await sees('status', 'logout connected saved')
  await page.click('#add')
  await sees('shapes', 'a:0;b:0;')
  await expect.poll(sockets).toEqual({ opened: 2, open: 1 })
  expect(await complaints()).toEqual([])
})

test('a provider from before a logout does not leave the room of a later one', async () => {
  const client = new SymphonyClient(server.url, { WebSocket })
  const stores = new StoreRegistry(() => ({}))
  const earlier = stores.acquire(client, 'again', {})
  await client.logout()
  const later = stores.acquire(client, 'again', {})
  earlier.release()
  await later.store.room.synced()
  later.release()
  await expect.poll(() => later.store.room.status).toBe('closed')
})

test('an error from the time of loading reaches a listener that was suspended, once', async () => {
  const { page, sees } = await open()
  await page.evaluate((url) => showWithoutIndexedDb(url), server.url)
  await sees('late', 'offline_failed;')
})

test('misuse says what is wrong', async () => {
  const badName = await open({ id: 'a*' })
  await badName.sees('caught', 'invalid_room_name')

  const stray = await open()
  await stray.page.evaluate(() => showStray())
  await expect.poll(stray.complaints).toEqual([expect.stringContaining('among the children of the RoomProvider')])
  expect(() => renderToString(createElement(RoomProvider, { id: 'room' }))).toThrow('needs a client')
  const misspelt = createElement(RoomProvider, { 'data-source': 'App.tsx', initialPresence: {} })
  expect(() => renderToString(misspelt)).toThrow('"initialPresence" is not a prop')
})

test('hot reload keeps the connection, also when the hooks themselves are made again', async () => {
  const bo = await join('hot')
  const { page, sees, sockets, complaints } = await open({ id: 'hot', strict: true })
  await page.click('#add')
  await sees('status', 'hot connected saved')

  await site.save('App.tsx', 'Second edition')
  await page.getByText('Second edition').waitFor()
  await page.click('#undo')
  await sees('shapes', '')

  await site.save('room.ts', 'Third edition')
  await page.getByText('Third edition').waitFor()
  bo.add('c')
  await sees('shapes', 'c:0;')
  expect(await sockets()).toEqual({ opened: 1, open: 1 })
  expect(await complaints()).toEqual([])
})
