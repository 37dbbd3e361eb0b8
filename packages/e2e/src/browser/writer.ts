import type { Page } from 'playwright-core'
import { expect } from 'vitest'

/** What a person does in a Tiptap editor, and what they see there. It looks without locators, which cost far more. */
export class Writer {
  readonly page: Page

  constructor(page: Page) {
    this.page = page
  }

  /** Puts the caret at one end of a line, by default the first, and waits until the editor has taken note of that. */
  async goTo(key: 'Home' | 'End', line = 0) {
    await this.page.locator('.tiptap :is(p, h1, h2, pre)').nth(line).click()
    // Just after it gets the focus, ProseMirror puts back a selection that it has not read yet.
    await expect
      .poll(async () => {
        await this.page.keyboard.press(key)
        return this.page.evaluate((key) => {
          const { $head } = document.querySelector('.tiptap').editor.state.selection
          return $head.parentOffset === (key === 'Home' ? 0 : $head.parent.content.size)
        }, key)
      })
      .toBe(true)
  }

  type(text: string) {
    return this.page.keyboard.type(text)
  }

  /** Pastes as another program would have filled the clipboard. */
  paste(data: { html?: string; text?: string; file?: string }) {
    return this.page.locator('.tiptap').evaluate((element, { html, text, file }) => {
      const clipboardData = new DataTransfer()
      if (html) clipboardData.setData('text/html', html)
      if (text) clipboardData.setData('text/plain', text)
      if (file) clipboardData.items.add(new File(['?'], file, { type: 'image/png' }))
      element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
    }, data)
  }

  /** Presses Ctrl+Z until no step is left. A pause in typing starts another step, so their number varies. */
  async undoAll() {
    const canUndo = () => this.page.evaluate(() => document.querySelector('.tiptap').editor.can().undo())
    while (await canUndo()) await this.page.keyboard.press('ControlOrMeta+z')
  }

  /** The text of each block, without the names on other people's carets. */
  blocks = () =>
    this.page.evaluate(() =>
      Array.from(document.querySelectorAll('.tiptap > *'), (block) => {
        const copy = block.cloneNode(true) as Element
        for (const caret of copy.querySelectorAll('.collaboration-carets__caret')) caret.remove()
        return copy.textContent
      }),
    )

  /** The document as ProseMirror prints it, such as `heading("Plan") paragraph(bold("May"))`. */
  outline = () => this.page.evaluate(() => document.querySelector('.tiptap').editor.state.doc.content.content.join(' '))

  caretOffset = () =>
    this.page.evaluate(() => document.querySelector('.tiptap').editor.state.selection.$head.parentOffset)

  carets = () => this.page.locator('.collaboration-carets__label').allTextContents()
}
