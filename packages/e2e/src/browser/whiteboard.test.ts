import { Symphony } from '@symphony/node'
import { expect, test } from 'vitest'
import { lineTo, testServer } from '../testing/harness.ts'
import { withToken } from '../testing/raw-channels.ts'
import { SECRET, sign } from '../testing/tokens.ts'
import { withWhiteboard } from './whiteboard-setup.ts'
import { WhiteboardUser } from './whiteboard-user.ts'

const { server, openPage, join, enterWithSdk } = withWhiteboard({ SYMPHONY_SECRET: SECRET })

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
  await ada.page.mouse.move(280, 450, { steps: 2 })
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
  const own = await testServer({ command: 'dev' })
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

test('two drags of one shape, made apart, leave it where one of them put it', async () => {
  const line = await lineTo(server())
  const ada = await join('apart', 'Ada', { httpUrl: `http://127.0.0.1:${line.port}` })
  const bo = await join('apart', 'Bo')
  await ada.draw('rectangle', [200, 200], [300, 300])
  await expect.poll(bo.kinds).toEqual(['rectangle'])

  line.cut()
  for (const user of [ada, bo]) await user.press('v')
  await ada.drag([250, 250], [550, 250])
  await bo.drag([250, 250], [250, 450])
  // Each sees the other's last edit only after the move that came before it.
  await ada.draw('ellipse', [700, 200], [800, 300])
  await bo.draw('ellipse', [700, 400], [800, 500])
  line.restore()

  for (const user of [ada, bo]) await expect.poll(user.kinds).toEqual(['rectangle', 'ellipse', 'ellipse'])
  const [merged] = await ada.middles()
  expect(['550,250', '250,450']).toContain(String(merged))
  await expect.poll(async () => (await bo.middles())[0]).toEqual(merged)
})

test('a board stored with separate x and y opens whole, and its shapes move and move back', async () => {
  const room = enterWithSdk('older')
  const shapes = room.newMap('shapes')
  const size = { width: 100, height: 100 }
  shapes.set('a', room.newNestedMap({ kind: 'rectangle', color: 'red', layer: 1, x: -250, y: -50, ...size }))
  shapes.set('b', room.newNestedMap({ kind: 'ellipse', color: 'blue', layer: 2, x: 150, y: -50, ...size }))
  shapes.set('c', room.newNestedMap({ kind: 'line', color: 'ink', layer: 3, x: 0, y: 100, points: [0, 0] }))
  await room.saved()
  const ada = await join('older', 'Ada')
  const bo = await join('older', 'Bo')
  const before = await ada.middles()
  expect(before.join(' ')).toMatch(/^400,350 800,350 60[01],45[01]$/)

  await ada.press('v')
  await ada.drag([400, 350], [430, 250])
  await expect.poll(shapes.toJSON.bind(shapes)).toMatchObject({ a: { position: { x: -220, y: -150 } } })
  await expect.poll(bo.middles).toEqual([[430, 250], ...before.slice(1)])
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.middles).toEqual(before)
  await ada.press('ControlOrMeta+Shift+z')
  await expect.poll(bo.middles).toEqual([[430, 250], ...before.slice(1)])
})

/** Tries every kind of edit on a board with one ink rectangle at 250, 250, and then looks around. */
async function expectViewOnly(user: WhiteboardUser) {
  const { page } = user
  for (const name of ['Select', 'Pen', 'Rectangle', 'Ellipse', 'red']) {
    await expect.poll(() => page.getByRole('radio', { name, exact: true }).isDisabled()).toBe(true)
  }
  await user.pressEach('ControlOrMeta+z', 'r', 'Enter', 'Enter', 'v', 'n', '2', 'Delete')
  expect(await user.hint()).toContain('Selected ink rectangle')
  for (const name of ['Undo', 'Delete']) expect(await page.getByRole('button', { name }).isDisabled()).toBe(true)
  const camera = await user.camera()
  await user.draw('line', [250, 250], [350, 300])
  await user.press('ArrowLeft')
  await expect.poll(user.middles).toEqual([[398, 300]])
  expect(await user.camera()).not.toBe(camera)
  expect(await page.locator('.shape').getAttribute('transform')).toBe('translate(-400 -150)')
  expect(await user.colors()).toEqual(['ink'])
  expect(await user.status()).not.toBe('Not saved')
}

test('a room that closes takes no more edits, not even the one under way, and can still be looked at', async () => {
  const ada = await join('closing', 'Ada')
  await ada.draw('rectangle', [200, 200], [300, 300])
  await expect.poll(ada.status).toBe('Saved')
  await ada.hold([400, 200], [500, 300])
  await new Symphony({ url: server().httpUrl, secret: SECRET }).deleteRoom('closing')
  await expect.poll(ada.drafts).toBe(0)
  await ada.page.mouse.up()
  await expectViewOnly(ada)
})

test('a reader makes no edits, and can look around', async () => {
  const own = await testServer({ args: ['--demo'], env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } })
  async function joinWith(access: string) {
    const page = await openPage(own.httpUrl, { reuse: false, visit: false })
    // The demo has no login, so the token is put into its hello on the way.
    await page.routeWebSocket(/./, (socket) => {
      const toServer = socket.connectToServer()
      socket.onMessage((bytes: Buffer) => {
        const token = sign({ sub: access, rooms: { room: access } })
        toServer.send(withToken(bytes, token))
      })
    })
    await page.goto(`${own.httpUrl}/?room=room`)
    const user = new WhiteboardUser(page)
    await expect.poll(user.status).toBe('Saved')
    return user
  }
  const writer = await joinWith('write')
  await writer.draw('rectangle', [200, 200], [300, 300])
  const reader = await joinWith('read')
  await expect.poll(reader.kinds).toEqual(['rectangle'])
  await expectViewOnly(reader)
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
    { kind: 'rectangle', position: { x: 0 }, width: 50, height: 50 },
    { kind: 'rectangle', position: [0, 0], width: 50, height: 50 },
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
  const page = await openPage(`${server().httpUrl}/?room=${name}`)
  expect(await page.getByRole('alert').textContent()).toContain(reason)
  await page.getByRole('link', { name: 'Open the default room' }).click()
  await page.waitForURL(`${server().httpUrl}/?room=whiteboard`)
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
  const ada = await join('phone', 'Ada', server(), { viewport, hasTouch: true, isMobile: true })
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
