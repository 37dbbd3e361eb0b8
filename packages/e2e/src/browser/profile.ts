import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core'
import { launchChromium } from './chromium.ts'

/** One user's browser, which shares no storage with any other. */
export interface Profile {
  context: BrowserContext
  page: Page
  options: BrowserContextOptions
}

const MAX_SPARE = 4
/** Profiles that were wiped, the latest last. A page opens in one at half the cost, with its process up and its code compiled. */
const spare: Profile[] = []
let launched: Browser | undefined

/** A worker runs one Chromium for all its files, which ends when the worker's pipe to it closes. */
export async function sharedBrowser(): Promise<Browser> {
  if (!launched?.isConnected()) {
    spare.length = 0
    launched = await launchChromium()
  }
  return launched
}

export async function newProfile(options: BrowserContextOptions): Promise<Profile> {
  const context = await (await sharedBrowser()).newContext(options)
  context.setDefaultTimeout(30_000)
  // Then only a service worker can open a page whose server is down: Playwright turns the cache off once there is a route.
  if (options.serviceWorkers === 'allow') await context.route('nothing:', () => {})
  return { context, page: await context.newPage(), options }
}

export function spareProfile(options: BrowserContextOptions): Profile | undefined {
  const index = spare.findLastIndex((profile) => JSON.stringify(profile.options) === JSON.stringify(options))
  return index < 0 ? undefined : spare.splice(index, 1)[0]
}

/** Leaves a profile with one blank tab and nothing stored by `origins`, and keeps it for a later test. */
export async function wipeAndKeep(profile: Profile, origins: Set<string>): Promise<void> {
  const { context, page, options } = profile
  await Promise.all(context.pages().map((other) => other === page || other.close()))
  const devtools = await context.newCDPSession(page)
  if (page.url() !== 'about:blank') {
    // This throws in a page that has no storage, and so nothing to clear.
    await devtools.send('Runtime.evaluate', { expression: 'sessionStorage.clear()' })
    await page.goto('about:blank')
    await page.mouse.up()
    await page.setViewportSize(options.viewport)
    await page.emulateMedia({ colorScheme: options.colorScheme ?? 'light' })
    await page.unrouteAll({ behavior: 'ignoreErrors' })
  }
  for (const origin of origins) await devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' })
  await Promise.all([context.clearCookies(), devtools.detach()])
  spare.push(profile)
  if (spare.length > MAX_SPARE) await spare.shift().context.close()
}
