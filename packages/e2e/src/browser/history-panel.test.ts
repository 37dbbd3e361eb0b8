import { Symphony } from '@symphony/node'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { testServer } from '../testing/harness.ts'
import { withReusedPages } from './browser.ts'
import { WhiteboardUser } from './whiteboard-user.ts'
import { Writer } from './writer.ts'

const openPage = withReusedPages()
const BO = '<img id=injected src=x>Bo'
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true }

async function start(room: string, versionInterval: string) {
  const { httpUrl } = await testServer({ command: 'dev', env: { SYMPHONY_VERSION_INTERVAL: versionInterval } })
  return { link: `${httpUrl}/?room=${room}&view=text`, backend: new Symphony({ url: httpUrl }) }
}

async function join(page: Page, name: string) {
  const [board, writer] = [new WhiteboardUser(page), new Writer(page)]
  await board.rename(name)
  await page.getByRole('textbox', { name: 'Text' }).waitFor()
  const panel = page.getByRole('complementary', { name: 'History' })
  return {
    page,
    board,
    writer,
    panel,
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    /** What the version's page marks, as `[title, text, colour]`. */
    marked: () =>
      page
        .locator('.redline :is(ins, del)')
        .evaluateAll((all) => all.map((one) => [one.title, one.textContent, getComputedStyle(one).color])),
    async keep(version: string) {
      await panel.getByLabel('Version name').fill(version)
      await page.keyboard.press('Enter')
      await panel.getByText(`“${version}” is kept.`).waitFor()
    },
  }
}

test("two windows are two authors, whose changes show in their colours, and one restores the other's version by keyboard", async () => {
  const { link, backend } = await start('plan', 'off')
  const ada = await join(await openPage(link), 'Ada')
  const second = await ada.page.context().newPage()
  await second.goto(link)
  const bo = await join(second, BO)
  await ada.writer.goTo('End')
  await ada.writer.type('Ship in May')
  await ada.button('History').click()
  await ada.keep('<b>First</b>')

  await expect.poll(bo.writer.blocks).toEqual(['Ship in May'])
  await bo.writer.goTo('End')
  for (let letters = 0; letters < 3; letters++) await bo.page.keyboard.press('Backspace')
  await bo.writer.type('<i>June')
  await expect.poll(ada.writer.blocks).toEqual(['Ship in <i>June'])
  await ada.writer.goTo('End')
  await ada.writer.type('\nAgreed')
  await ada.button(/^Now/).click()
  const edits = async (user) => (await user.marked()).map(([title, text]) => [title, text])
  const expected = [
    [`Deleted by ${BO}`, 'May'],
    [`Added by ${BO}`, '<i>June'],
    ['Added by Ada', 'Agreed'],
  ]
  await expect.poll(async () => (await edits(ada)).sort()).toEqual(expected.toSorted())
  const colors = (await ada.marked()).map(([, , color]) => color)
  expect([colors[0] === colors[1], colors[1] === colors[2]]).toEqual([true, false])
  expect(await ada.page.getByRole('textbox', { name: 'Text' }).isVisible()).toBe(false)
  expect(await ada.board.accessibilityFaults()).toEqual([])

  // "Now" follows what is typed meanwhile.
  await expect.poll(bo.writer.blocks).toHaveLength(2)
  await bo.writer.goTo('End', 1)
  await bo.writer.type('!')
  await expect.poll(() => edits(ada)).toContainEqual([`Added by ${BO}`, '!'])
  await ada.keep('Second')
  expect(
    await ada
      .button(/^Second/)
      .locator('bdi')
      .allTextContents(),
  ).toEqual(expect.arrayContaining(['Ada ', `${BO} `]))
  await ada.button(/^Second/).click()
  await expect.poll(() => edits(ada)).toHaveLength(4)
  expect(await ada.page.locator('#injected, .side-panel b, .redline i').count()).toBe(0)

  await backend.edit('plan', (doc) => doc.getMap('other').set('stays', true))
  const { keyboard } = bo.page
  await bo.button('History').press('Enter')
  const first = bo.button(/^<b>First/)
  await first.waitFor()
  for (let tabs = 0; tabs < 8 && !(await first.evaluate((row) => row.matches(':focus'))); tabs++)
    await keyboard.press('Tab')
  await keyboard.press('Enter')
  await expect.poll(() => edits(bo)).toEqual([['Added by Ada', 'Ship in May']])
  await keyboard.press('Tab')
  await keyboard.press('Enter')
  await bo.button(/Before restoring/).waitFor()
  await bo.page.getByRole('textbox', { name: 'Text' }).waitFor()
  await keyboard.press('Escape')
  await bo.panel.waitFor({ state: 'detached' })
  expect(await bo.button('History').evaluate((button) => button.matches(':focus'))).toBe(true)
  await ada.button('Back to editing').click()
  for (const { writer } of [ada, bo]) await expect.poll(writer.blocks).toEqual(['Ship in May'])
  expect((await backend.getJson('plan')).other).toEqual({ stays: true })
})

test('on a phone an author who has left keeps their name, the panel covers no change, and a locked room offers no restore', async () => {
  const { link, backend } = await start('left', '1s')
  const ada = await join(await openPage(link), 'Ada')
  await ada.writer.goTo('End')
  await ada.page.keyboard.insertText('Goodbye')
  async function newest() {
    const [{ id }] = (await backend.listVersions('left')).versions
    return JSON.stringify(await backend.getVersionJson('left', id))
  }
  await expect.poll(newest, { timeout: 60_000 }).toContain('Goodbye')
  await ada.page.close()
  await backend.updateRoom('left', { locked: true })

  const bo = await join(await openPage(link, PHONE), 'Bo')
  await bo.button('History').tap()
  await bo
    .button(/Automatic.* Ada/)
    .first()
    .tap()
  await expect.poll(bo.marked).toEqual([['Added by Ada', 'Goodbye', expect.any(String)]])
  const [change, panel] = await Promise.all([bo.page.locator('ins').boundingBox(), bo.panel.boundingBox()])
  expect(change.y + change.height).toBeLessThan(panel.y)
  expect(await bo.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360)
  expect(await bo.button(/^(Restore|Keep)/).count()).toBe(0)
  expect(await bo.board.accessibilityFaults()).toEqual([])
})
