import axe from 'axe-core'
import type { BrowserContextOptions, Locator, Page } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import type { OpenPage } from '../browser/browser.ts'

/** Someone at the dashboard. Their test fails if a page breaks its content security policy. */
export async function openDashboard(openPage: OpenPage, base: string, options?: BrowserContextOptions) {
  // The listener must be there before the first real page is.
  const page: Page = await openPage(`${base}healthz`, options)
  const violations: string[] = []
  await page.exposeFunction('reportViolation', (text: string) => violations.push(text))
  await page.addInitScript(
    `addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective + ' ' + e.blockedURI))`,
  )
  onTestFinished(() => expect(violations).toEqual([]))

  const panel = (name: string) => page.getByRole('region', { name, exact: true })
  const button = (name: string | RegExp, within: Page | Locator = page) =>
    within.getByRole('button', { name, exact: true })

  return {
    page,
    panel,
    button,
    go: (path = '') => page.goto(base + path),
    goToRoom: (name: string) => page.goto(`${base}room?name=${encodeURIComponent(name)}`),
    text: (name: string) => () => panel(name).innerText(),
    figure: (name: string) => () => panel(name).locator('.figure').innerText(),
    status: () => page.getByRole('status', { name: 'Stream' }).innerText(),
    alerts: async () => (await page.getByRole('alert').allInnerTexts()).join('\n'),
    names: () => page.locator('tbody a').allInnerTexts(),
    confirm: (verb: string) => button(verb, page.getByRole('dialog')).click(),

    async logIn(token: string) {
      await page.getByLabel('Admin token').fill(token)
      await page.keyboard.press('Enter')
    },

    /** In both colour schemes. */
    async expectAccessible() {
      await page.evaluate(axe.source)
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme })
        const { violations: found } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })')
        const serious = found.filter(({ impact }) => impact === 'serious' || impact === 'critical')
        expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([])
      }
    },
  }
}

export type Viewer = Awaited<ReturnType<typeof openDashboard>>
