import { requireProgram } from '@symphony/testkit'
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'

// Without these, Chromium calls its maker's servers at every start.
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

export type OpenPage = (url: string, options?: BrowserContextOptions) => Promise<Page>

/**
 * Runs one Chromium for a test file. Each page that it opens is a user of its own, who shares no storage with the rest,
 * and is closed with its test. That test fails if the page throws, or asks for anything from an origin other than
 * its own and `otherOrigins`.
 */
export function withChromium(otherOrigins: () => string[] = () => []): OpenPage {
  let browser: Awaited<ReturnType<typeof chromium.launch>>

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: await requireProgram('chromium'), args: FLAGS })
  }, 15 * 60_000) // The first run on a machine may have to install it.
  afterAll(() => browser?.close())

  return async (url, options) => {
    const context = await browser.newContext({ viewport: { width: 1200, height: 700 }, ...options })
    const faults: string[] = []
    onTestFinished(async () => {
      await context.close()
      expect(faults).toEqual([])
    })
    context.setDefaultTimeout(20_000)
    context.on('weberror', (error) => faults.push(`threw ${error.error().stack}`))
    await context.route(
      ({ origin }) => origin !== new URL(url).origin && !otherOrigins().includes(origin),
      (route) => {
        faults.push(`asked for ${route.request().url()}`)
        return route.abort()
      },
    )
    const page = await context.newPage()
    await page.goto(url)
    return page
  }
}
