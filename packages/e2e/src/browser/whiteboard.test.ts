import { SymphonyClient } from '@symphony/client'
import { type Served, serve } from '@symphony/testkit'
import type { BrowserContextOptions } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { withChromium } from './browser.ts'
import { WhiteboardUser } from './whiteboard-user.ts'

const openPage = withChromium()
let server: Served

beforeAll(async () => {
  server = await serve({ command: 'dev' })
})
afterAll(() => server?.stop())

async function join(room: string, name: string, at = server, options?: BrowserContextOptions) {
  const user = new WhiteboardUser(await openPage(`${at.httpUrl}/?room=${encodeURIComponent(room)}`, options))
  await user.rename(name)
  await expect.poll(user.status).toBe('Saved')
  return user
}

function enterWithSdk(name: string) {
  const client = new SymphonyClient(server.url, { WebSocket })
  onTestFinished(() => client.leave(name))
  return client.enter(name)
}

test('P2: two pages draw, see each other, and undo only their own shapes', async () => {
  const ada = await join('pair', 'Ada')
  const bo = await join('pair', 'Bo')
  await expect.poll(ada.people).toEqual(['Bo', 'Ada (you)'])
  await expect.poll(bo.people).toEqual(['Ada', 'Bo (you)'])

  await ada.hold([200, 200], [300, 260])
  await expect.poll(bo.drafts).toBe(1)
  await expect.poll(bo.cursors).toEqual(['Ada'])
  await expect.poll(() => bo.page.locator('.cursor').boundingBox()).toMatchObject({ x: 298, y: 258 })
  expect(await bo.kinds()).toEqual([])
  await ada.page.mouse.up()
  await expect.poll(bo.kinds).toEqual(['line'])
  await expect.poll(bo.drafts).toBe(0)

  await ada.draw('rectangle', [400, 200], [500, 300])
  await expect.poll(bo.kinds).toEqual(['line', 'rectangle'])
  await bo.draw('ellipse', [600, 200], [700, 300])
  await expect.poll(ada.kinds).toEqual(['line', 'rectangle', 'ellipse'])
  await expect.poll(ada.cursors).toEqual(['Bo'])

  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.kinds).toEqual(['line', 'ellipse'])
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.kinds).toEqual(['ellipse'])
  expect(await ada.page.getByRole('button', { name: 'Undo' }).isDisabled()).toBe(true)
  await ada.press('ControlOrMeta+Shift+z')
  await bo.page.getByRole('button', { name: 'Undo' }).click()
  for (const user of [ada, bo]) await expect.poll(user.kinds).toEqual(['line'])

  await bo.page.close()
  await expect.poll(ada.people).toEqual(['Ada (you)'])
  expect(await ada.cursors()).toEqual([])
})

test('shapes are selected, moved, coloured and deleted, each in one undo step', async () => {
  const ada = await join('edit', 'Ada')
  const bo = await join('edit', 'Bo')
  await ada.draw('rectangle', [200, 200], [300, 300])
  await ada.draw('ellipse', [400, 200], [500, 300])
  const middles = (x1: number, y1: number, x2: number, y2: number) => [
    [x1, y1],
    [x2, y2],
  ]

  await ada.press('v')
  await ada.hold([250, 250], [270, 400])
  await expect.poll(bo.middles).toEqual(middles(270, 400, 450, 250))
  await ada.page.mouse.move(280, 450, { steps: 5 })
  await ada.page.mouse.up()
  await expect.poll(bo.middles).toEqual(middles(280, 450, 450, 250))
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.middles).toEqual(middles(250, 250, 450, 250))

  await ada.drag([150, 150], [550, 350])
  await ada.press('Shift+ArrowRight')
  await expect.poll(bo.middles).toEqual(middles(270, 250, 470, 250))
  await ada.page.getByRole('radio', { name: 'red' }).click()
  await expect.poll(bo.colors).toEqual(['red', 'red'])
  await ada.press('Delete')
  await expect.poll(bo.kinds).toEqual([])
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.colors).toEqual(['red', 'red'])
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.colors).toEqual(['ink', 'ink'])

  await bo.press('v')
  await bo.page.mouse.click(470, 250)
  await bo.press('Backspace')
  await expect.poll(ada.kinds).toEqual(['rectangle'])
})

test('P1, P2: after kill -9 both pages reconnect, with what was saved and what was drawn meanwhile', async () => {
  const own = await serve({ command: 'dev' })
  onTestFinished(async () => void (await own.stop()))
  const ada = await join('crash', 'Ada', own)
  const bo = await join('crash', 'Bo', own)

  // No page holds this room at the restart, so only the store can bring it back.
  const cy = await join('left', 'Cy', own)
  await cy.draw('ellipse', [200, 200], [300, 300])
  await expect.poll(cy.kinds).toEqual(['ellipse'])
  await expect.poll(cy.status).toBe('Saved')
  await cy.page.close()
  await ada.draw('line', [200, 200], [300, 300])
  await expect.poll(bo.kinds).toEqual(['line'])

  await own.kill('SIGKILL')
  for (const user of [ada, bo]) await expect.poll(user.status).toBe('Reconnecting…')
  await ada.draw('rectangle', [400, 200], [500, 300])
  await bo.draw('ellipse', [600, 200], [700, 300])
  await own.restart()

  const sorted = (user: WhiteboardUser) => async () => (await user.kinds()).sort()
  for (const user of [ada, bo]) {
    await expect.poll(sorted(user)).toEqual(['ellipse', 'line', 'rectangle'])
    await expect.poll(user.status).toBe('Saved')
  }
  await expect.poll(ada.cursors).toEqual(['Bo'])
  await expect.poll(bo.cursors).toEqual(['Ada'])
  expect(await ada.kinds()).toEqual(await bo.kinds())
  await expect.poll((await join('left', 'Cy', own)).kinds).toEqual(['ellipse'])
})

test('markup in a name stays text', async () => {
  const markup = '<img src=x onerror="document.title=1">'
  const ada = await join(markup, markup)
  const bo = await join(markup, 'Bo')
  await ada.page.mouse.move(300, 300)

  await expect.poll(bo.cursors).toEqual([markup])
  expect(await bo.people()).toEqual([markup, 'Bo (you)'])
  expect(await bo.page.getByRole('heading', { level: 1 }).textContent()).toBe(markup)
  expect(await bo.page.locator('img[src=x]').count()).toBe(0)
})

test('malformed shapes and presence are left out, and the page works on', async () => {
  const ada = await join('malformed', 'Ada')
  const room = enterWithSdk('malformed')
  const shapes = room.newMap('shapes')
  const sound = { kind: 'rectangle', x: 0, y: 0, width: 50, height: 50 }
  const malformed = [
    {},
    { ...sound, kind: 'star' },
    { ...sound, x: Number.NaN },
    { ...sound, y: 1e300 },
    { ...sound, width: -1 },
    { ...sound, height: 5n },
    { ...sound, kind: 'line' },
    { ...sound, kind: 'line', points: [] },
    { ...sound, kind: 'line', points: [0, 0, 1] },
    { ...sound, kind: 'line', points: [0, null] },
  ]
  const values = [null, 'text', new Uint8Array(3), room.newNestedText('text')]
  for (const [index, value] of values.entries()) shapes.set(`value-${index}`, value)
  for (const [index, fields] of malformed.entries()) shapes.set(`map-${index}`, room.newNestedMap(fields))
  shapes.set('x'.repeat(70_000), room.newNestedMap(sound))
  shapes.set('odd', room.newNestedMap({ ...sound, kind: 'ellipse', color: { toString: 1 }, layer: 'top' }))
  room.updatePresence({
    name: { length: 1 },
    tint: 7,
    cursor: { x: 1, y: 1 },
    draft: { id: 'draft', kind: 'line', x: 0, y: 0, points: 'none' },
    moves: [null, { id: 'odd', x: 'far', y: 0 }],
    selection: { 0: 'odd' },
  })

  await expect.poll(ada.cursors).toEqual(['Anonymous'])
  await expect.poll(ada.kinds).toEqual(['ellipse'])
  expect(await ada.drafts()).toBe(0)
  await ada.draw('line', [200, 200], [300, 300])
  await ada.press('ControlOrMeta+a')
  await ada.press('2')
  await expect.poll(ada.colors).toEqual(['red', 'red'])
})

test.each([
  ['a*b', '"*"'],
  ['a/../b', '".."'],
  ['', 'empty'],
])('the room name %j gets a message that says what is wrong', async (name, reason) => {
  const page = await openPage(`${server.httpUrl}/?room=${name}`)
  expect(await page.getByRole('alert').textContent()).toContain(reason)
  await page.getByRole('link', { name: 'Open the default room' }).click()
  await page.waitForURL(`${server.httpUrl}/?room=whiteboard`)
})

test('an empty room offers a second window, which is somebody else', async () => {
  const ada = await join('empty', 'Ada')
  const opened = ada.page.context().waitForEvent('page')
  await ada.page.getByRole('button', { name: 'Open a second window' }).click()
  const second = new WhiteboardUser(await opened)
  await expect.poll(second.people).toEqual(['Ada', expect.stringMatching(/^\w+ \w+ \(you\)$/)])
})

test('on a phone every control is in view, one finger draws and two pan', async () => {
  const viewport = { width: 360, height: 640 }
  const ada = await join('phone', 'Ada', server, { viewport, hasTouch: true, isMobile: true })
  const outside = await ada.page.locator('button, input').evaluateAll((controls) =>
    controls
      .filter((control) => {
        const { left, right, bottom } = control.getBoundingClientRect()
        return left < 0 || right > 360 || bottom > 640
      })
      .map((control) => control.outerHTML),
  )
  expect(outside).toEqual([])

  const devtools = await ada.page.context().newCDPSession(ada.page)
  async function swipe(xs: number[], fromY: number, toY: number) {
    const fingers = (y: number) => xs.map((x, id) => ({ id, x, y }))
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: fingers(fromY) })
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: fingers(toY) })
    await devtools.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] })
  }
  await swipe([100], 120, 200)
  await expect.poll(ada.kinds).toEqual(['line'])
  const [[x, y]] = await ada.middles()
  await swipe([100, 250], 250, 350)
  await expect.poll(ada.middles).toEqual([[x, y + 100]])
})
