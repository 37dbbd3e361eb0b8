import type { Page } from 'playwright-core'
import { violationsOf } from './accessibility.ts'

export type Spot = [x: number, y: number]

const KEYS = { line: 'p', rectangle: 'r', ellipse: 'o' }

/** What a person does at the whiteboard, and what they see there. */
export class WhiteboardUser {
  readonly page: Page

  constructor(page: Page) {
    this.page = page
  }

  async rename(name: string) {
    await this.page.getByLabel('Your name').fill(name)
    await this.press('Enter')
  }

  press(keys: string) {
    return this.page.keyboard.press(keys)
  }

  async pressEach(...keys: string[]) {
    for (const key of keys) await this.press(key)
  }

  /** Starts a drag, and leaves the button down. */
  async hold(from: Spot, to: Spot) {
    await this.page.mouse.move(...from)
    await this.page.mouse.down()
    await this.page.mouse.move(...to, { steps: 2 })
  }

  async drag(from: Spot, to: Spot) {
    await this.hold(from, to)
    await this.page.mouse.up()
  }

  async draw(kind: keyof typeof KEYS, from: Spot, to: Spot) {
    await this.press(KEYS[kind])
    await this.drag(from, to)
  }

  /** An attribute of each finished shape, from the bottom up. */
  #each(attribute: string) {
    return this.page.evaluate(
      (name) => Array.from(document.querySelectorAll('.shape'), (one) => one.getAttribute(name)),
      attribute,
    )
  }

  kinds = () => this.#each('data-kind')
  colors = () => this.#each('data-color')

  /** The middle of each finished shape in the window, from the bottom up. */
  middles = () =>
    this.page.evaluate(() =>
      Array.from(document.querySelectorAll('.shape'), (one) => {
        const { x, y, width, height } = one.getBoundingClientRect()
        return [Math.round(x + width / 2), Math.round(y + height / 2)]
      }),
    )

  /** How many shapes have their middle in the window. */
  inView = async () => {
    const { width, height } = this.page.viewportSize()
    return (await this.middles()).filter(([x, y]) => x > 0 && x < width && y > 0 && y < height).length
  }

  /** The name of the control that has the focus. */
  focused = () => this.page.evaluate(() => document.activeElement.getAttribute('aria-label'))

  async accessibilityFaults() {
    const violations = await violationsOf(this.page)
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
  }

  camera = () => this.page.locator('.scene > svg > g').getAttribute('transform')
  /** What a screen reader is told. */
  hint = () => this.page.locator('.hint[aria-live]').textContent()
  /** How many shapes are shown as selected, by anyone. */
  frames = () => this.page.locator('.frame').count()
  drafts = () => this.page.locator('.draft').count()
  cursors = () => this.page.evaluate(() => Array.from(document.querySelectorAll('.cursor'), (one) => one.textContent))
  status = () => this.page.getByRole('status').textContent()

  people = () =>
    this.page
      .getByRole('list', { name: 'People here' })
      .getByRole('listitem')
      .evaluateAll((all) => all.map((one) => one.getAttribute('aria-label')))
}
