import { expect, test } from 'vitest'
import { withWhiteboard } from './whiteboard-setup.ts'
import type { Spot } from './whiteboard-user.ts'

const { server, join, enterWithSdk, addSquares } = withWhiteboard()

async function joinByPhone(room: string, viewport = { width: 360, height: 640 }) {
  const user = await join(room, 'Ada', server(), { viewport, hasTouch: true, isMobile: true })
  const devtools = await user.page.context().newCDPSession(user.page)
  const send = (type, spots: Spot[]) =>
    devtools.send('Input.dispatchTouchEvent', { type, touchPoints: spots.map(([x, y], id) => ({ id, x, y })) })

  /** Puts fingers down one after another, moves them all, and lifts them. */
  async function swipe(from: Spot[], to: Spot[]) {
    for (const index of from.keys()) await send('touchStart', from.slice(0, index + 1))
    await send('touchMove', to)
    await send('touchEnd', [])
  }
  const tap = (role: 'radio' | 'button', name: string) => user.page.getByRole(role, { name }).tap()
  return Object.assign(user, { swipe, tap })
}

test('fingers draw, select, move, colour, pinch, pan, delete and undo', async () => {
  const ada = await joinByPhone('touch')
  const bo = await join('touch', 'Bo')
  await ada.tap('radio', 'Rectangle')
  await ada.swipe([[130, 270]], [[230, 370]])
  await expect.poll(bo.middles).toEqual([[600, 350]])

  // This tap misses the outline a little, and rolls.
  await ada.tap('radio', 'Select')
  await ada.swipe([[112, 320]], [[112, 327]])
  await ada.tap('radio', 'green')
  await expect.poll(bo.colors).toEqual(['green'])
  expect(await bo.middles()).toEqual([[600, 350]])
  await ada.swipe([[180, 320]], [[200, 280]])
  await expect.poll(bo.middles).toEqual([[620, 310]])

  await ada.swipe(
    [
      [130, 420],
      [230, 420],
    ],
    [
      [80, 420],
      [280, 420],
    ],
  )
  await expect.poll(ada.camera).toMatch(/^scale\((1\.99|2)/)
  expect(await ada.frames()).toBe(1)
  const [[x, y]] = await ada.middles()
  await ada.tap('radio', 'Pan')
  await ada.swipe([[100, 300]], [[60, 400]])
  await expect.poll(ada.middles).toEqual([[x - 40, y + 100]])

  await ada.tap('button', 'Delete')
  await expect.poll(bo.kinds).toEqual([])
  await ada.tap('button', 'Undo')
  await expect.poll(bo.middles).toEqual([[620, 310]])
  await expect.poll(bo.cursors).toEqual([])
})

test.each([
  [360, 640],
  [640, 360],
])(
  'at %i by %i every control is in view, uncovered and 44px large, and no avatar hides another',
  async (width, height) => {
    const room = `a crowded room with a long name, ${width}`
    await addSquares(room, [
      [900, 900],
      [1500, 1000],
    ])
    for (const name of ['Bo Wu', 'Cy Mo', 'Di Ng', 'Ed Li']) enterWithSdk(room).updatePresence({ name })
    const ada = await joinByPhone(room, { width, height })
    await expect.poll(ada.people).toEqual([expect.any(String), '4 more', 'Ada (you)'])
    expect(await ada.inView()).toBe(2)

    const boxesOf = (selector: string) =>
      ada.page
        .locator(selector)
        .filter({ visible: true })
        .evaluateAll((all) =>
          all.map((one) => ({ name: one.getAttribute('aria-label'), ...one.getBoundingClientRect().toJSON() })),
        )
    const controls = await boxesOf('a, button, input')
    expect(controls.length).toBeGreaterThan(20)
    expect(controls.filter((box) => box.width < 44 || box.height < 44)).toEqual([])
    const all = [...controls, ...(await boxesOf('.avatar, .status'))]
    expect(all.filter((box) => box.left < 0 || box.top < 0 || box.right > width || box.bottom > height)).toEqual([])
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
    expect(all.filter((a) => all.some((b) => overlap(a, b)))).toEqual([])

    for (const colorScheme of ['light', 'dark'] as const) {
      await ada.page.emulateMedia({ colorScheme })
      expect(await ada.accessibilityFaults()).toEqual([])
    }
  },
)
