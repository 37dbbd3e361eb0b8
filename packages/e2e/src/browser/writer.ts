import type { Page } from 'playwright-core'
import { expect } from 'vitest'

/** What a person does in a Tiptap editor, and what they see there. */
export class Writer {
  readonly page: Page

  constructor(page: Page) {
    this.page = page
  }

  /** Puts the caret at one end of the first line, and waits until the editor has taken note of that. */
  async goTo(key: 'Home' | 'End') {
    await this.page.locator('.tiptap > :first-child').click()
    // Just after it gets the focus, ProseMirror puts back a selection that it has not read yet.
    await expect
      .poll(async () => {
        await this.page.keyboard.press(key)
        return this.page.locator('.tiptap').evaluate(({ editor }, key) => {
          const { $head } = editor.state.selection
          return $head.parentOffset === (key === 'Home' ? 0 : $head.parent.content.size)
        }, key)
      })
      .toBe(true)
  }

  type(text: string) {
    return this.page.keyboard.type(text)
  }

  /** The text of each block, without the names on other people's carets. */
  blocks = () =>
    this.page.locator('.tiptap > *').evaluateAll((all) =>
      all.map((block) => {
        const copy = block.cloneNode(true) as Element
        for (const caret of copy.querySelectorAll('.collaboration-carets__caret')) caret.remove()
        return copy.textContent
      }),
    )

  carets = () => this.page.locator('.collaboration-carets__label').allTextContents()
}
