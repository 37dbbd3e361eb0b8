import { expect, test } from 'vitest'
import { withWhiteboard } from './whiteboard-setup.ts'

const { visit, join, addSquares } = withWhiteboard()

test('by keyboard alone, each kind of shape is drawn, selected, moved, coloured, deleted and brought back', async () => {
  const ada = await visit('keys')
  const bo = await visit('keys')
  await ada.press('Tab')
  expect(await ada.focused()).toBe('Whiteboard')
  expect(await ada.page.getByRole('application').evaluate((one) => getComputedStyle(one).outlineStyle)).toBe('solid')
  expect(await ada.hint()).toBe('Pen, ink. 0 shapes. Enter draws, N selects, ? lists the keys.')

  await ada.pressEach('r', 'Enter', 'Shift+ArrowRight', 'ArrowUp')
  expect(await ada.hint()).toContain('New ink rectangle, 160 by 72')
  await expect.poll(bo.drafts).toBe(1)
  await ada.pressEach('Enter', 'o', 'Enter', 'Enter')
  await ada.pressEach('p', 'Enter', 'Shift+ArrowLeft', 'Shift+ArrowLeft', 'Shift+ArrowDown', 'Enter')
  await expect.poll(bo.kinds).toEqual(['rectangle', 'ellipse', 'line'])
  const stroke = await bo.page.getByRole('img', { name: 'ink line' }).boundingBox()
  expect([stroke.width, stroke.height].map((side) => Math.floor(side / 20))).toEqual([4, 2])

  await ada.pressEach('Escape', 'n')
  expect(await ada.hint()).toContain('Selected ink rectangle, 1 of 3')
  await ada.pressEach('b', 'b')
  expect(await ada.hint()).toContain('Selected ink ellipse, 2 of 3')
  const [rectangle, [x, y], line] = await bo.middles()
  await ada.pressEach('Shift+ArrowDown', 'ArrowRight', '2')
  await expect.poll(bo.colors).toEqual(['ink', 'red', 'ink'])
  expect(await bo.middles()).toEqual([rectangle, [x + 2, y + 20], line])

  await ada.press('Shift+N')
  await expect.poll(bo.frames).toBe(2)
  await ada.press('Delete')
  await expect.poll(bo.kinds).toEqual(['rectangle'])
  await ada.press('ControlOrMeta+z')
  await expect.poll(bo.colors).toEqual(['ink', 'red', 'ink'])

  await ada.pressEach('ArrowRight', '+')
  expect(await ada.camera()).toBe('scale(1.25) translate(-48 0)')
  await ada.press('0')
  expect(await ada.camera()).toBe('scale(1) translate(-48 0)')
})

test('Esc and Tab drop a shape that is being drawn, and a second one does not hide the first', async () => {
  const ada = await visit('drop')
  for (const key of ['Escape', 'Tab']) {
    await ada.pressEach('r', 'Enter')
    expect(await ada.drafts()).toBe(1)
    await ada.press(key)
    expect([await ada.drafts(), await ada.kinds()]).toEqual([0, []])
  }
  await ada.page.getByRole('application').focus()
  await ada.pressEach('Enter', 'Enter', 'Enter', 'Enter')
  expect((await ada.middles()).join(' ')).toBe('600,350 624,374')
})

test('the camera follows the shape that the keys select or move', async () => {
  await addSquares('follow', [
    [0, 0],
    [50_000, 0],
  ])
  const ada = await visit('follow')
  await ada.press('b')
  for (let step = 0; step < 10; step++) await ada.press('Shift+ArrowRight')
  expect(await ada.hint()).toContain('at 50200, 0')
  expect((await ada.middles())[1]).toEqual([1126, 350])
})

test('Tab passes through every control and leaves the board, and the controls keep their keys', async () => {
  await addSquares('tab', [[0, 0]])
  const ada = await visit('tab')
  await ada.pressEach('Tab', 'n', 'Tab', 'Tab', 'ArrowRight')
  await expect.poll(ada.colors).toEqual(['red'])
  expect(await ada.middles()).toEqual([[650, 400]])

  const stops = []
  while (stops.length < 20 && stops.at(-1) !== 'Share') {
    await ada.press('Tab')
    stops.push(await ada.focused())
    if (stops.at(-1) === 'Undo') await ada.press('Enter')
    if (stops.at(-1) === 'Zoom in') await ada.press('Space')
  }
  expect(stops.join(', ')).toBe(
    'Delete, Undo, Redo, Zoom out, 100%, zoom to 100%, Zoom in, Show the shapes, Keys, Board, Text, Your name, Share',
  )
  expect([await ada.colors(), await ada.drafts()]).toEqual([['ink'], 0])
  expect(await ada.camera()).toContain('scale(1.25)')
})

test('? lists the keys, which rest until the list is closed, and axe finds no fault', async () => {
  await addSquares('list', [[0, 0]])
  const ada = await visit('list')
  await ada.press('n')
  expect(await ada.accessibilityFaults()).toEqual([])
  await ada.pressEach('?', 'Delete')
  expect(await ada.page.getByRole('dialog', { name: 'Keys' }).textContent()).toContain('Select the next shape')
  expect(await ada.accessibilityFaults()).toEqual([])
  await ada.press('Escape')
  expect([await ada.focused(), await ada.kinds(), await ada.frames()]).toEqual(['Whiteboard', ['rectangle'], 1])
})

test.each([
  ['radio', 'red'],
  ['radio', 'Select'],
  ['button', 'Zoom to 100%'],
  ['button', 'Redo'],
  ['button', 'Share'],
] as const)('after a click on the %s %s, the arrows move the selection and Space pans', async (role, name) => {
  const ada = await join(`click ${name}`, 'Ada')
  await ada.draw('rectangle', [200, 200], [300, 300])
  await ada.pressEach('ControlOrMeta+a', '2')
  async function click() {
    // Refused the clipboard, Share shows the link in a prompt a moment later, which swallows all input until it is closed.
    const prompted = name === 'Share' && ada.page.waitForEvent('dialog').then((dialog) => dialog.dismiss())
    // A disabled button takes the focus too, and Playwright would wait for it to be enabled.
    await Promise.all([ada.page.getByRole(role, { name }).click({ force: true }), prompted])
  }
  await click()
  await ada.press('Shift+ArrowRight')
  expect([await ada.middles(), await ada.colors()]).toEqual([[[270, 250]], ['red']])

  await click()
  await ada.press('p')
  await ada.page.keyboard.down('Space')
  await ada.drag([500, 400], [500, 450])
  await ada.page.keyboard.up('Space')
  await expect.poll(ada.middles).toEqual([[270, 300]])
})

// Each key is what it types, its place, and the key code that a browser reports.
test.each([
  [
    'Russian',
    {
      undo: ['я', 'KeyZ', 90],
      all: ['ф', 'KeyA', 65],
      ellipse: ['щ', 'KeyO', 79],
      red: ['2', 'Digit2', 50],
      idle: ['ц', 'KeyW', 87],
    },
  ],
  [
    'AZERTY',
    {
      undo: ['z', 'KeyW', 90],
      all: ['a', 'KeyQ', 65],
      ellipse: ['o', 'KeyO', 79],
      red: ['é', 'Digit2', 50],
      idle: ['w', 'KeyZ', 87],
    },
  ],
  [
    'QWERTZ',
    {
      undo: ['z', 'KeyY', 90],
      all: ['a', 'KeyA', 65],
      ellipse: ['o', 'KeyO', 79],
      red: ['2', 'Digit2', 50],
      idle: ['y', 'KeyZ', 89],
    },
  ],
  [
    'Dvorak',
    {
      undo: ['z', 'Slash', 90],
      all: ['a', 'KeyA', 65],
      ellipse: ['o', 'KeyS', 79],
      red: ['2', 'Digit2', 50],
      idle: [';', 'KeyZ', 186],
    },
  ],
])('the shortcuts work on a %s keyboard', async (layout, { undo, all, ellipse, red, idle }) => {
  const ada = await join(layout, 'Ada')
  const devtools = await ada.page.context().newCDPSession(ada.page)
  const [CTRL, SHIFT] = [2, 8]
  async function press([key, code, windowsVirtualKeyCode], modifiers = 0) {
    for (const type of ['rawKeyDown', 'keyUp'] as const) {
      await devtools.send('Input.dispatchKeyEvent', { type, key, code, windowsVirtualKeyCode, modifiers })
    }
  }
  await press(ellipse)
  await ada.drag([200, 200], [300, 300])
  await press(all, CTRL)
  await press(red)
  await press(idle, CTRL)
  expect([await ada.kinds(), await ada.colors()]).toEqual([['ellipse'], ['red']])
  await press(undo, CTRL)
  await expect.poll(ada.colors).toEqual(['ink'])
  await press(undo, CTRL | SHIFT)
  await expect.poll(ada.colors).toEqual(['red'])
})
