import { afterAll, beforeAll } from 'vitest'
import { withReusedPages } from '../../browser/browser.ts'
import { serveScript } from '../../browser/script-page.ts'

/** Runs in the page. `enter` leaves the client, its room, the room's text and what was reported on `window`. */
const APP = `
  import * as Y from 'yjs'
  import { SymphonyClient } from '@symphony/client'

  window.Y = Y
  window.enter = ({ url, user = 'ada', token, initial, room: name = 'room' }) => {
    window.client = new SymphonyClient(url, { offline: { user }, token, transport: 'websocket' })
    window.room = client.enter(name, { initial: initial && ((doc) => doc.getText('text').insert(0, initial)) })
    window.text = room.newText('text')
    window.seen = { error: [], status: [], saveStatus: [room.saveStatus] }
    for (const topic in seen) room.subscribe(topic, (value) => seen[topic].push(value.code ?? value))
  }
  window.setAside = async () =>
    (await client.getSetAsideCopies('room')).map(({ reason, doc }) => [reason, doc.getText('text').toString()])
  window.settle = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })
  // A transaction waits for those before it, so this also tells that the SDK's writes are done.
  window.inStore = async (work) => {
    const database = await settle(indexedDB.open((await indexedDB.databases())[0].name))
    const result = await settle(work(database.transaction('copies', 'readwrite').objectStore('copies')))
    database.close()
    return result
  }
`

/** Serves a bare app from a server that stays up. Each call of the result gives a browser profile that is in no room. */
export function withApp() {
  const open = withReusedPages()
  let site: Awaited<ReturnType<typeof serveScript>>
  beforeAll(async () => {
    site = await serveScript(APP)
  })
  afterAll(() => site?.close())

  return async () => {
    const origin = site.url
    // The first tab stays blank, and keeps the profile's process up while the others come and go.
    const context = (await open(origin, { visit: false })).context()

    /** Opens a tab, runs `prepare` in it before any of its scripts, and enters the room. */
    async function tab(options, prepare) {
      const page = await context.newPage()
      if (prepare) await page.addInitScript(prepare)
      await page.goto(origin)
      const run = page.evaluate.bind(page)
      const enter = ({ url, user, token, initial, room }) =>
        run((given) => window.enter(given), { url, user, token, initial, room })
      await enter(options)
      return {
        page,
        run,
        async reenter(next = options) {
          await run(() => client.leave('room'))
          await enter(next)
        },
        type: (words) => run((given) => text.insert(text.length, given), words),
        until: (condition) => page.waitForFunction(condition, null, { polling: 20 }),
        /** The text, once the room's promise of this name has resolved. */
        textWhen: (promise) => run((name) => room[name]().then(() => text.toString()), promise),
        /** A tab that opens on a cut line also reports `connection_failed`, if the line stays cut for two tries. */
        errors: () => run(() => seen.error.filter((code) => code !== 'connection_failed')),
        /** Closes the tab once what it wrote is on disk. */
        async close() {
          await run(() => inStore((store) => store.count()))
          await page.close()
        },
      }
    }
    return { tab, context, origin }
  }
}
