import { expect, test } from 'vitest'
import { lineTo } from '../testing/harness.ts'
import { WITH_SERVICE_WORKER } from './browser.ts'
import { storageSettled } from './storage.ts'
import { withWhiteboard } from './whiteboard-setup.ts'

const { server, visit, addSquares } = withWhiteboard()

test('a link opens on the shapes, and a button leads back to them', async () => {
  await addSquares('far', [
    [900_000, -5000],
    [900_300, -5000],
  ])
  const ada = await visit('far')
  await expect.poll(ada.inView).toBe(2)
  const back = ada.page.getByRole('button', { name: 'Back to the shapes' })
  expect(await back.count()).toBe(0)

  await ada.page.mouse.move(600, 300)
  await ada.page.mouse.wheel(0, 2000)
  await expect.poll(ada.inView).toBe(0)
  await back.click()
  await expect.poll(ada.inView).toBe(2)
  expect(await back.count()).toBe(0)
})

test('of shapes that lie far apart, a link opens on most, and the view then goes from group to group', async () => {
  await addSquares('apart', [
    [-80_000, 0],
    [80_000, 0],
    [80_200, 0],
  ])
  const ada = await visit('apart')
  await expect.poll(ada.inView).toBe(2)
  for (const count of [1, 2]) {
    await ada.page.getByRole('button', { name: 'Show the shapes' }).click()
    await expect.poll(ada.inView).toBe(count)
  }
})

test('a link opens on the outline of a shape that is too large to show whole', async () => {
  await addSquares('huge', [[-50_000, -50_000]], 100_000)
  const ada = await visit('huge')
  await expect.poll(ada.camera).toBe('scale(0.1) translate(50000 50000)')
})

test('the first shapes of an empty board are shown, and later ones leave the view alone', async () => {
  const ada = await visit('first')
  await addSquares('first', [[5000, 5000]])
  await expect.poll(ada.middles).toEqual([[600, 350]])
  await addSquares('first', [
    [-5000, 0],
    [-5200, 0],
  ])
  await expect.poll(ada.kinds).toHaveLength(3)
  expect(await ada.middles()).toContainEqual([600, 350])
})

test.each([
  ['shows them', 'untouched', 2],
  ['leaves the view to a user who is at work', 'drawn on', 1],
])('when shapes arrive after the offline copy, the board %s', async (_, room, inView) => {
  const line = await lineTo(server())
  await addSquares(room, [[0, 0]])
  const ada = await visit(room, { httpUrl: `http://127.0.0.1:${line.port}` }, WITH_SERVICE_WORKER)
  await ada.page.waitForFunction(() => navigator.serviceWorker.controller)
  await storageSettled(ada.page)
  line.cut()
  await addSquares(room, [
    [40_000, 0],
    [40_200, 0],
  ])
  await ada.page.reload()
  await expect.poll(ada.inView).toBe(1)
  if (room === 'drawn on') {
    await ada.press('v')
    await ada.drag([650, 400], [600, 400])
  }

  line.restore()
  await expect.poll(ada.kinds).toHaveLength(3)
  await expect.poll(ada.status).toBe('Saved')
  expect(await ada.inView()).toBe(inView)
})

test('a user who goes to the text leaves nothing on the board, and comes back to the same view', async () => {
  await addSquares('away', [[0, 0]])
  const ada = await visit('away')
  const bo = await visit('away')
  const traces = async () => [(await bo.cursors()).length, await bo.frames(), await bo.drafts()]
  await ada.pressEach('ArrowLeft', '+', 'n')
  const camera = await ada.camera()

  async function goToTextAndBack() {
    // A click would move the focus, which ends a drawing before the board is unmounted.
    await ada.page.getByRole('link', { name: 'Text' }).dispatchEvent('click')
    await ada.page.getByRole('textbox', { name: 'Text' }).waitFor()
    await expect.poll(traces).toEqual([0, 0, 0])
    await ada.page.getByRole('link', { name: 'Board' }).click()
    await expect.poll(ada.camera).toBe(camera)
  }
  await ada.page.mouse.move(300, 300)
  await expect.poll(traces).toEqual([1, 1, 0])
  await goToTextAndBack()
  await ada.hold([200, 200], [300, 300])
  await expect.poll(traces).toEqual([1, 0, 1])
  await goToTextAndBack()
})
