import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import type { BrowserContextOptions } from 'playwright-core'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { withToken } from '../testing/raw-channels.ts'
import { withReusedPages } from './browser.ts'
import { Writer } from './writer.ts'

const SECRET = 'a secret that only these tests know'

const openPage = withReusedPages()
let server: Served
let symphony: Symphony

beforeAll(async () => {
  server = await serve({ command: 'dev', env: { SYMPHONY_AUTH: undefined, SYMPHONY_SECRET: SECRET } })
  symphony = new Symphony({ url: server.httpUrl, secret: SECRET })
})
afterAll(() => server?.stop())

async function join(room: string, options?: BrowserContextOptions) {
  const page = await openPage(`${server.httpUrl}/?room=${room}&view=text`, options)
  await page.getByRole('textbox', { name: 'Text' }).waitFor()
  return new Writer(page)
}

/** Ada and Bo in a room where Bo has typed these lines. */
async function pair(room: string, ...lines: string[]) {
  const [ada, bo] = await Promise.all([join(room), join(room)])
  await bo.goTo('End')
  await bo.type(lines.join('\n'))
  if (lines.length > 0) await expect.poll(ada.blocks).toEqual(lines)
  return [ada, bo]
}

const button = ({ page }: Writer, name: string) => page.getByRole('button', { name, exact: true })
const press = ({ page }: Writer, keys: string) => page.keyboard.press(keys)

async function allSee(writers: Writer[], outline: string) {
  for (const writer of writers) await expect.poll(writer.outline).toBe(outline)
}

describe('undo', () => {
  test("leaves Bo's items in Ada's list", async () => {
    const [ada, bo] = await pair('list')
    await ada.goTo('End')
    await ada.type('- milk')
    await expect.poll(bo.blocks).toEqual(['milk'])
    await bo.goTo('End')
    await bo.type('\neggs\ntea')
    await expect.poll(ada.blocks).toEqual(['milkeggstea'])
    await ada.undoAll()
    const items = 'bulletList(listItem(paragraph("eggs")), listItem(paragraph("tea")))'
    await allSee([ada, bo], items)
    await bo.page.reload()
    await allSee([bo], items)
  })

  test("leaves Bo's words in the heading that Ada made of them", async () => {
    const [ada, bo] = await pair('heading', 'Plan')
    await ada.goTo('End')
    await button(ada, 'Heading 2').click()
    await allSee([bo], 'heading("Plan")')
    await bo.goTo('End')
    await bo.type(' for May')
    await allSee([ada], 'heading("Plan for May")')
    await button(ada, 'Undo').click()
    await expect.poll(() => button(ada, 'Undo').isEnabled()).toBe(false)
    await ada.goTo('End')
    await ada.type('!')
    await allSee([ada, bo], 'heading("Plan for May!")')
    expect(await bo.page.locator('.tiptap h2').count()).toBe(1)
  })

  test('works after a click on the margin', async () => {
    const [ada, bo] = await pair('margin', 'one')
    await ada.goTo('End')
    await ada.type(' two')
    await expect.poll(bo.blocks).toEqual(['one two'])
    await bo.goTo('Home')
    await bo.type('zero ')
    await expect.poll(ada.blocks).toEqual(['zero one two'])
    await ada.page.mouse.click(20, 400)
    while (await button(ada, 'Undo').isEnabled()) {
      const before = await ada.outline()
      await press(ada, 'ControlOrMeta+z')
      await expect.poll(ada.outline).not.toBe(before)
      expect(await ada.outline()).toMatch(/^paragraph\("zero one( (tw?)?)?"\)$/)
      await ada.page.mouse.click(20, 400)
    }
    await allSee([ada, bo], 'paragraph("zero one")')
    await press(ada, 'ControlOrMeta+Shift+z')
    await expect.poll(bo.outline).toContain('zero one ')
  })

  test("from the browser's own menu is the editor's too", async () => {
    const [ada, bo] = await pair('menu', 'one')
    await ada.goTo('End')
    await ada.type('!')
    await expect.poll(bo.blocks).toEqual(['one!'])
    const session = await ada.page.context().newCDPSession(ada.page)
    await session.send('Input.dispatchKeyEvent', { type: 'keyDown', commands: ['undo'] })
    await allSee([ada, bo], 'paragraph("one")')
    await expect.poll(() => button(ada, 'Redo').isEnabled()).toBe(true)
  })

  test('in the name field, or while the editor is hidden, leaves the text alone', async () => {
    const [ada, bo] = await pair('elsewhere', 'one')
    await bo.page.getByLabel('Your name').focus()
    await press(bo, 'ControlOrMeta+z')
    expect(await bo.outline()).toBe('paragraph("one")')

    await bo.page.mouse.click(20, 400)
    await bo.page.addStyleTag({ content: '.sheet { display: none }' })
    await press(bo, 'ControlOrMeta+z')
    await allSee([bo, ada], 'paragraph("one")')
  })

  test.each(['in the text', 'on the margin'])('works on a Cyrillic layout, %s', async (where) => {
    const ada = await join(`cyrillic-${where.length}`)
    await ada.goTo('End')
    await ada.type('д')
    await allSee([ada], 'paragraph("д")')
    const session = await ada.page.context().newCDPSession(ada.page)
    const [CTRL, SHIFT] = [2, 8]
    for (const [key, modifiers, outline] of [
      ['я', CTRL, 'paragraph'],
      ['Я', CTRL | SHIFT, 'paragraph("д")'],
    ] as const) {
      if (where === 'on the margin') await ada.page.mouse.click(20, 400)
      const event = { key, code: 'KeyZ', windowsVirtualKeyCode: 90, modifiers }
      await session.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', ...event })
      await allSee([ada], outline)
    }
  })
})

describe('beside another writer', () => {
  test('a pending Bold outlasts their keystroke', async () => {
    const [ada, bo] = await pair('bold', 'one', 'two')
    await ada.goTo('End')
    await button(ada, 'Bold').click()
    await bo.type('!')
    await expect.poll(ada.blocks).toEqual(['one', 'two!'])
    await ada.type('A')
    await allSee([ada, bo], 'paragraph("one", bold("A")) paragraph("two!")')
  })

  test.each([
    ['Heading 1', 'heading("one twXo")'],
    ['Quote', 'blockquote(paragraph("one twXo"))'],
    ['Bullets', 'bulletList(listItem(paragraph("one twXo")))'],
  ])('the caret keeps its place when they press %s in its line', async (name, line) => {
    const [ada, bo] = await pair(`caret-${name[0]}`, 'one two', 'three')
    await bo.goTo('End')
    await press(bo, 'ArrowLeft')
    await expect.poll(bo.caretOffset).toBe(6)
    await ada.goTo('Home')
    await button(ada, name).click()
    await allSee([bo], `${line.replace('X', '')} paragraph("three")`)
    await bo.type('X')
    await allSee([ada, bo], `${line} paragraph("three")`)
  })

  test('the caret follows its words when they split its line', async () => {
    const [ada, bo] = await pair('split', 'ab', 'c')
    await bo.goTo('End')
    await ada.goTo('Home')
    await press(ada, 'ArrowRight')
    await expect.poll(ada.caretOffset).toBe(1)
    await press(ada, 'Enter')
    await expect.poll(bo.blocks).toEqual(['a', 'b', 'c'])
    await bo.type('X')
    await expect.poll(ada.blocks).toEqual(['a', 'bX', 'c'])
  })

  test.each([
    ['Home', 'End', 'oneX'],
    ['End', 'Home', 'Xone'],
  ] as const)("with both carets at a line's %s, %s works", async (start, key, line) => {
    const [ada, bo] = await pair(`key-${key}`, 'top', 'one')
    // Not the first line: just after it gets the focus, ProseMirror ignores a jump to the document's start.
    await ada.goTo(start, 1)
    await bo.goTo(start, 1)
    const caret = ada.page.locator('.tiptap > :last-child .collaboration-carets__caret')
    const isAtStart = () => caret.evaluate((one) => one.previousSibling === null)
    await expect.poll(isAtStart).toBe(start === 'Home')
    await press(ada, key)
    await expect.poll(ada.caretOffset).toBe(key === 'Home' ? 0 : 3)
    await ada.type('X')
    await expect.poll(bo.blocks).toEqual(['top', line])
  })
})

describe('pasting', () => {
  test('a table keeps its rows and cells apart', async () => {
    const [ada, bo] = await pair('table')
    await bo.paste({
      html: `<table><caption>Stock</caption><thead><tr><th>Item</th><th>Left</th><th>Due</th></tr></thead>
        <tr><td><p>Tea</p><p>green</p></td><td><b>12</b></td><td>3</td></tr><tr><td>Jam</td><td></td><td>4</td></tr></table>`,
    })
    await expect.poll(ada.blocks).toEqual(['Stock', 'Item | Left | Due', 'Tea green | 12 | 3', 'Jam | | 4'])
    expect(await ada.outline()).toContain('bold("12")')
  })

  test.each([
    ['a file', { file: 'cat.png' }, 'one'],
    ['part of a page', { html: '<p>two<img src="/icon.svg"></p>' }, 'onetwo'],
  ])('an image in %s is left out, with a word', async (_, data, line) => {
    const ada = await join(`image-${line}`)
    await ada.goTo('End')
    await ada.type('one')
    await ada.paste(data)
    await ada.page.getByRole('alert').getByText('Images and files').waitFor()
    expect(await ada.blocks()).toEqual([line])
    await ada.type('!')
    await ada.page.getByText('Images and files').waitFor({ state: 'detached' })
  })
})

describe('the formatting bar', () => {
  test('works by keyboard, from inside a list too', async () => {
    const ada = await join('keyboard')
    await ada.goTo('End')
    await ada.type('- one\ntwo')
    await press(ada, 'Shift+Home')
    await expect.poll(ada.caretOffset).toBe(0)
    // In a list Tab indents.
    await press(ada, 'Escape')
    await expect.poll(() => button(ada, 'Bold').evaluate((one) => one === document.activeElement)).toBe(true)
    await press(ada, 'Tab')
    await press(ada, 'Enter')
    await allSee([ada], 'bulletList(listItem(paragraph("one")), listItem(paragraph(italic("two"))))')
    await expect.poll(() => ada.page.locator('.tiptap:focus').count()).toBe(1)
  })

  test('works by touch on a small phone, and does not cover the line being typed', async () => {
    const ada = await join('touch', { viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true })
    await ada.page.locator('.tiptap p').tap()
    await button(ada, 'Bold').tap()
    await ada.type('one')
    await allSee([ada], 'paragraph(bold("one"))')
    await ada.type('\nx'.repeat(12))
    const boxes = await Promise.all((await ada.page.locator('.bottom button').all()).map((one) => one.boundingBox()))
    expect(boxes.filter(({ x, width }) => x < 0 || x + width > 320 || width < 24)).toEqual([])
    const line = await ada.page.locator('.tiptap p').last().boundingBox()
    expect(line.y + line.height).toBeLessThanOrEqual(Math.min(...boxes.map(({ y }) => y)))
  })
})

describe('the editor takes no edit', () => {
  async function expectReadOnly(writer: Writer, outline: string) {
    await writer.page.locator('.tiptap[contenteditable=false][aria-readonly=true]').click()
    await writer.type('x')
    await writer.paste({ text: 'y' })
    await press(writer, 'ControlOrMeta+z')
    for (const name of ['Heading 1', 'Undo']) await button(writer, name).click({ force: true })
    expect(await writer.outline()).toBe(outline)
  }

  test('from a reader, who still sees the edits of others', async () => {
    const bo = await join('reader')
    await bo.goTo('End')
    await bo.type('one')
    const token = await symphony.token({ user: 'ada', rooms: { reader: 'read' } })
    const page = await openPage(server.httpUrl, { reuse: false, visit: false })
    // Nobody logs in to the demo, so the token is added on the way.
    await page.routeWebSocket(/rooms/, (socket) => {
      const upstream = socket.connectToServer()
      socket.onMessage((bytes: Buffer) => {
        upstream.send(withToken(bytes, token))
      })
    })
    await page.goto(bo.page.url())
    const ada = new Writer(page)
    await allSee([ada], 'paragraph("one")')
    await expectReadOnly(ada, 'paragraph("one")')
    await bo.type('!')
    await allSee([ada], 'paragraph("one!")')
  })

  test('once the room is closed', async () => {
    const [ada, bo] = await pair('closed', 'one')
    await symphony.deleteRoom('closed')
    for (const writer of [ada, bo]) await expectReadOnly(writer, 'paragraph("one")')
  })
})
