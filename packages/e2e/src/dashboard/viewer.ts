import type { BrowserContextOptions, Locator, Page } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'
import { violationsOf } from '../browser/accessibility.ts'
import type { OpenPage } from '../browser/browser.ts'

export const roomPath = (name: string) => `room?name=${encodeURIComponent(name)}`

/** Someone at the dashboard. Their test fails if a page breaks its content security policy. */
export async function openDashboard(openPage: OpenPage, base: string, options?: BrowserContextOptions) {
  const page: Page = await openPage(base, { ...options, visit: false })
  const listener = await page.addInitScript(() =>
    addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI }) => {
      throw new Error(`${blockedURI} breaks ${violatedDirective}`)
    }),
  )
  onTestFinished(() => listener.dispose())

  const panel = (name: string) => page.getByRole('region', { name, exact: true })
  const button = (name: string | RegExp, within: Page | Locator = page) =>
    within.getByRole('button', { name, exact: true })

  return {
    page,
    panel,
    button,
    go: (path = '') => page.goto(base + path),
    goToRoom: (name: string) => page.goto(base + roomPath(name)),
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
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme })
        const found = await violationsOf(page)
        const serious = found.filter(({ impact }) => impact === 'serious' || impact === 'critical')
        expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([])
      }
    },
  }
}

export type Viewer = Awaited<ReturnType<typeof openDashboard>>
