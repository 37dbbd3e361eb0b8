import { readFileSync } from 'node:fs'
import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { lineTo, testServer } from '../testing/harness.ts'
import { SECRET } from '../testing/tokens.ts'
import { WITH_SERVICE_WORKER, withReusedPages } from './browser.ts'
import { WhiteboardUser } from './whiteboard-user.ts'
import { Writer } from './writer.ts'

const openPage = withReusedPages()
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true }
let server: Served
let backend: Symphony

beforeAll(async () => {
  server = await serve({ command: 'dev', env: { SYMPHONY_SECRET: SECRET, SYMPHONY_MAX_DOCUMENT_BYTES: '8KiB' } })
  backend = new Symphony({ url: server.httpUrl, secret: SECRET })
})
afterAll(() => server?.stop())

async function join(query, { port = server.port, ...options } = {}) {
  const page = await openPage(`http://127.0.0.1:${port}/${query}`, options)
  const [board, writer] = [new WhiteboardUser(page), new Writer(page)]
  await expect.poll(board.status).toBe('Saved')
  return {
    page,
    board,
    writer,
    alerts: async () => (await page.getByRole('alert').allTextContents()).join('\n'),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name }).click(),
    room: () => new URL(page.url()).searchParams.get('room'),
  }
}

test.each([
  ['makes it a heading', (bo) => bo.page.keyboard.press('ControlOrMeta+Alt+1'), ['first', 'second']],
  ['joins it to the one above', (bo) => bo.page.keyboard.press('Backspace'), ['firstsecond']],
])('words typed offline in a line are offered back when someone else %s', async (_, change, changed) => {
  const query = `?room=${changed[0]}&view=text`
  const line = await lineTo(server)
  const [ada, bo] = [await join(query, { port: line.port }), await join(query)]
  await ada.writer.goTo('End')
  await ada.writer.type('first\nsecond')
  await expect.poll(bo.writer.blocks).toEqual(['first', 'second'])
  await expect.poll(ada.board.status).toBe('Saved')
  line.cut()
  await expect.poll(ada.board.status).toBe('Reconnecting…')
  await ada.writer.type(' and more')
  await bo.page.locator('.tiptap').evaluate(({ editor }) => editor.chain().focus().setTextSelection(8).run())
  await expect.poll(() => bo.page.evaluate(() => document.activeElement.className)).toContain('tiptap')
  await change(bo)
  await expect.poll(bo.board.status).toBe('Saved')
  line.restore()

  await expect.poll(ada.alerts).toContain('replaced some that you made offline')
  expect(await ada.writer.blocks()).toEqual(changed)
  await ada.page.reload()
  await ada.page.getByRole('checkbox', { name: 'second and more' }).waitFor()
  if (!changed.includes('first')) await ada.page.getByRole('checkbox', { name: 'first' }).uncheck()
  expect(await ada.board.accessibilityFaults()).toEqual([])
  await ada.press('Put back')
  await expect.poll(bo.writer.blocks).toEqual([...changed, 'second and more'])
  await expect.poll(ada.alerts).toBe('')
})

test('after a paste past the limit, saving goes on and the paste can be had back', async () => {
  const ada = await join('?room=paste&view=text')
  await ada.writer.goTo('End')
  await ada.writer.type('kept')
  await expect.poll(ada.board.status).toBe('Saved')
  await ada.page.keyboard.insertText('x'.repeat(10_000))
  await expect.poll(ada.alerts).toContain('too large')
  await expect.poll(ada.writer.blocks).toEqual(['kept'])
  await ada.writer.goTo('End')
  await ada.writer.type(' on')
  await expect.poll(async () => JSON.stringify(await backend.getJson('paste'))).toContain('kept on')

  const [download] = await Promise.all([ada.page.waitForEvent('download'), ada.press('Download')])
  expect(JSON.parse(readFileSync(await download.path(), 'utf8')).text).toBe(`kept${'x'.repeat(10_000)}`)
  await ada.press('Discard')
  await expect.poll(ada.alerts).toBe('')
})

test('a compacted room opens again by itself, and offers back the shapes that were unsaved', async () => {
  const line = await lineTo(server)
  const [ada, bo] = [await join('?room=compacted', { port: line.port }), await join('?room=compacted')]
  await bo.board.draw('line', [200, 400], [300, 500])
  await expect.poll(ada.board.kinds).toEqual(['line'])
  line.cut()
  await ada.board.draw('ellipse', [400, 400], [500, 500])
  await backend.compactRoom('compacted')
  line.restore()
  await expect.poll(bo.alerts).toBe('This room was compacted, and has been opened again. Undo starts from here.')
  await ada.page.getByRole('checkbox', { name: 'A shape' }).waitFor()
  await ada.press('Put back')
  await expect.poll(bo.board.kinds).toEqual(['line', 'ellipse'])
})

test('a deleted room takes no typing, and leads on to a new one, with what was unsaved', async () => {
  const line = await lineTo(server)
  const [ada, bo] = [await join('?room=deleted&view=text', { port: line.port }), await join('?room=deleted&view=text')]
  await bo.writer.goTo('End')
  await bo.writer.type('saved')
  await expect.poll(ada.writer.blocks).toEqual(['saved'])
  line.cut()
  await ada.writer.goTo('End')
  await ada.writer.type(' unsaved')
  await backend.deleteRoom('deleted')
  line.restore()

  await expect.poll(bo.alerts).toMatch(/^This room was deleted, and takes no more changes\.\nThe server no longer has/)
  await bo.writer.type('!')
  expect(await bo.writer.blocks()).toEqual(['saved'])
  await bo.follow('Start a new room')
  await expect.poll(bo.board.status).toBe('Saved')
  await expect.poll(bo.writer.blocks).toEqual([''])

  await ada.press('Put into a new room')
  await expect.poll(ada.board.status).toBe('Saved')
  await expect.poll(ada.writer.blocks).toEqual(['saved unsaved'])
  expect(JSON.stringify(await backend.getJson(ada.room()))).toContain('saved unsaved')

  await backend.createRoom('deleted')
  await bo.page.goBack()
  await expect.poll(bo.board.status).toBe('Saved')
})

test('the front page outlives its room, and its visitors still meet', async () => {
  const ada = await join('')
  await ada.board.draw('line', [200, 200], [300, 300])
  await expect.poll(ada.board.status).toBe('Saved')
  await backend.deleteRoom('whiteboard')
  await expect.poll(ada.alerts).toContain('was deleted')
  const bo = await join('')
  await ada.page.goto(new URL('/', ada.page.url()).href)
  await expect.poll(bo.board.people).toHaveLength(2)
  expect([ada.room(), bo.room()]).toEqual(['whiteboard-2', 'whiteboard-2'])
})

test('with the server down, a known room and a new one each say so, and on a phone that covers no text', async () => {
  const own = await testServer({ command: 'dev' })
  const ada = await join('?room=known&view=text', { port: own.port, ...PHONE, ...WITH_SERVICE_WORKER })
  await ada.writer.goTo('End')
  await ada.writer.type('First line')
  await expect.poll(ada.board.status).toBe('Saved')
  await ada.page.waitForFunction(() => navigator.serviceWorker.controller)
  await own.kill()
  await ada.page.reload()
  await expect.poll(ada.alerts).toContain('kept on this device')
  const gap = async () => {
    const [notice, line] = await Promise.all(
      ['.notice', '.tiptap > *'].map((one) => ada.page.locator(one).boundingBox()),
    )
    return line.y - notice.y - notice.height
  }
  await expect.poll(gap).toBeGreaterThan(0)

  await ada.page.goto(`${own.httpUrl}/?room=new`)
  await expect.poll(ada.alerts).toContain('not on this device yet')
  await own.restart()
  await expect.poll(ada.board.status).toBe('Saved')
  expect(await ada.alerts()).toBe('')
})

test('going between the board and the text keeps both undo histories, and one user', async () => {
  const [ada, bo] = [await join('?room=views'), await join('?room=views')]
  await ada.board.draw('line', [200, 200], [300, 300])
  await ada.follow('Text')
  await ada.writer.goTo('End')
  await ada.writer.type('words')
  await ada.page.goBack()
  await expect.poll(ada.board.kinds).toEqual(['line'])
  await ada.board.press('ControlOrMeta+z')
  await expect.poll(bo.board.kinds).toEqual([])
  await ada.page.goForward()
  await expect.poll(ada.writer.blocks).toEqual(['words'])
  await ada.writer.goTo('End')
  await ada.board.press('ControlOrMeta+z')
  await expect.poll(ada.writer.blocks).toEqual([''])
  expect(await bo.board.people()).toHaveLength(2)
})
