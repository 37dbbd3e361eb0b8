import { expect, test } from 'vitest'
import { testServer } from '../testing/harness.ts'
import { withChromium } from './browser.ts'
import { storageSettled } from './storage.ts'
import { WhiteboardUser } from './whiteboard-user.ts'
import { Writer } from './writer.ts'

const openPage = withChromium()

test('P2: with the server down the demo opens again with its offline edits, and both sides merge later', async () => {
  const server = await testServer({ command: 'dev' })
  const url = `${server.httpUrl}/?room=train`
  let ada = new WhiteboardUser(await openPage(url))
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

test('a browser that refuses storage syncs all the same, and is promised no copy', async () => {
  const server = await testServer({ command: 'dev' })
  const ada = new WhiteboardUser(await openPage(server.httpUrl))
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
