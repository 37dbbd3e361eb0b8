import { Symphony } from '@symphony/node'
import { serve } from '@symphony/testkit'
import { launchChromium } from '../../browser/chromium.ts'
import { servePage } from '../testing/page.ts'
import { SECRET, toBase64 } from '../testing/releases.ts'

/** One user's database: a saved copy, one with an unsaved edit, and one of a deleted room that was set aside. */
export async function makeOffline() {
  const server = await serve({ env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } })
  const symphony = new Symphony({ url: server.url, secret: SECRET })
  const site = await servePage()
  const browser = await launchChromium()
  const page = await browser.newPage()
  await page.goto(site.url)
  const token = await symphony.token({ user: 'ada', rooms: { '*': 'write' } })
  await page.evaluate((given) => connect(given), { url: server.url, token })
  await page.evaluate(async () => {
    window.rooms = Object.fromEntries(['saved', 'unsaved', 'deleted'].map((name) => [name, client.enter(name)]))
    for (const [name, room] of Object.entries(rooms)) {
      await room.synced()
      room.newText('text').insert(0, `The ${name} room`)
      await room.saved()
    }
  })
  const stored = toBase64(await symphony.getUpdate('unsaved'))
  await symphony.deleteRoom('deleted')
  await page.waitForFunction(() => rooms.deleted.status === 'closed')
  await server.kill()
  await page.evaluate(() => rooms.unsaved.newText('text').insert(0, 'Offline: '))
  const database = await page.evaluate(() => dumpDatabase())
  await browser.close()
  site.close()
  const expected = {
    saved: { text: 'The saved room' },
    unsaved: { text: 'Offline: The unsaved room', stored },
    deleted: { text: 'The deleted room', reason: 'room_deleted' },
  }
  return { indexeddb: { serverUrl: server.url, database, expected } }
}
