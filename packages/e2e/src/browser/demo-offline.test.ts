import { expect, test } from 'vitest'
import { testServer } from '../testing/harness.ts'
import { WITH_SERVICE_WORKER, withReusedPages } from './browser.ts'
import { scriptOf } from './script-page.ts'
import { storageSettled } from './storage.ts'
import { WhiteboardUser } from './whiteboard-user.ts'
import { Writer } from './writer.ts'

const openPage = withReusedPages()

test('P2: with the server down the demo opens again with its offline edits, and both sides merge later', async () => {
  const server = await testServer({ command: 'dev' })
  const url = `${server.httpUrl}/?room=train`
  let ada = new WhiteboardUser(await openPage(url, WITH_SERVICE_WORKER))
  const bo = new WhiteboardUser(await openPage(url))
  for (const user of [ada, bo]) await expect.poll(user.status).toBe('Saved')
  await bo.draw('line', [200, 200], [300, 300])
  await expect.poll(ada.kinds).toEqual(['line'])
  await ada.page.waitForFunction(() => navigator.serviceWorker.controller)

  await server.kill()
  await ada.draw('rectangle', [400, 200], [500, 300])
  await bo.draw('ellipse', [600, 200], [700, 300])
  expect(await ada.page.getByRole('alert').textContent()).toContain('kept on this device')
  await storageSettled(ada.page)
  await ada.page.close()

  ada = new WhiteboardUser(await ada.page.context().newPage())
  await ada.page.goto(url)
  await expect.poll(ada.kinds).toEqual(['line', 'rectangle'])
  expect(await ada.status()).not.toBe('Saved')
  // A page that this browser has never shown.
  await ada.page.getByRole('link', { name: 'Text' }).click()
  const writer = new Writer(ada.page)
  await writer.goTo('End')
  await writer.type('In a tunnel')

  await server.restart()
  await expect.poll(async () => (await bo.kinds()).sort()).toEqual(['ellipse', 'line', 'rectangle'])
  await expect.poll(ada.status).toBe('Saved')
  await ada.page.getByRole('link', { name: 'Board' }).click()
  await expect.poll(ada.kinds).toEqual(await bo.kinds())
  await bo.page.getByRole('link', { name: 'Text' }).click()
  await expect.poll(new Writer(bo.page).blocks).toEqual(['In a tunnel'])

  // The service worker answers for the demo alone.
  await server.kill()
  await expect(ada.page.goto(`${server.httpUrl}/dashboard`)).rejects.toThrow('ERR_CONNECTION_REFUSED')
})

test("P2: a second window's offline edits are sent by the first, as their own user's", async () => {
  const server = await testServer({ command: 'dev' })
  const url = `${server.httpUrl}/?room=two`
  const ada = new WhiteboardUser(await openPage(url))
  await expect.poll(ada.status).toBe('Saved')
  const bo = new WhiteboardUser(await ada.page.context().newPage())
  await bo.page.goto(url)
  await expect.poll(bo.status).toBe('Saved')
  await server.kill()
  await bo.draw('ellipse', [600, 200], [700, 300])
  await storageSettled(bo.page)
  const { id } = JSON.parse(await bo.page.evaluate(() => localStorage.getItem('symphony-demo-user 1')))
  await bo.page.close()

  await server.restart()
  await expect.poll(ada.kinds, { timeout: 60_000 }).toEqual(['ellipse'])
  const { changes } = await (await fetch(`${server.httpUrl}/api/rooms/two/versions/current/changes`)).json()
  expect(changes).toMatchObject([{ path: ['shapes', expect.any(String)], user: id }])
})

test('P1: what the demo kept for its one user "guest" opens and is sent, and opens again once localStorage is cleared', async () => {
  const server = await testServer({ command: 'dev' })
  const page = await openPage(`${server.httpUrl}/icon.svg`)
  await page.evaluate(
    await scriptOf(`
      import { SymphonyClient } from '@symphony/client'
      const room = new SymphonyClient(new URL('.', location.href), { offline: { user: 'guest' } }).enter('before')
      window.drawn = room.synced().then(() => {
        room.disconnect()
        const shape = { kind: 'ellipse', layer: 0, position: { x: 0, y: 0 }, width: 50, height: 50 }
        room.newMap('shapes').set('a', room.newNestedMap(shape))
      })`),
  )
  await page.evaluate(() => drawn)
  await storageSettled(page)
  await page.goto(`${server.httpUrl}/?room=before`)
  const ada = new WhiteboardUser(page)
  await expect.poll(ada.kinds).toEqual(['ellipse'])
  await expect.poll(ada.status).toBe('Saved')
  expect(await (await fetch(`${server.httpUrl}/api/rooms/before/json`)).json()).toHaveProperty('shapes.a')

  await page.evaluate(() => localStorage.clear())
  await page.reload()
  await ada.draw('line', [200, 200], [300, 300])
  await expect.poll(ada.status).toBe('Saved')
})

test('a browser that refuses storage syncs all the same, and is promised no copy', async () => {
  const server = await testServer({ command: 'dev' })
  const ada = new WhiteboardUser(await openPage(server.httpUrl, { reuse: false }))
  await ada.page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException('Refused', 'SecurityError')
    }
  })
  await ada.page.reload()
  await expect.poll(ada.status).toBe('Saved')
  await server.kill()
  expect(await ada.page.getByRole('alert').textContent()).toContain('as long as this page stays open')
})
