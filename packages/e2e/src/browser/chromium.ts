import { requireProgram } from '@symphony/testkit'
import { type Browser, chromium } from 'playwright-core'

const DISABLED_FEATURES = [
  // Every window would load two pages for an address bar that nobody sees, which costs more than most tests do.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // A process that is started ahead of need is mostly never used.
  'SpareRendererForSitePerProcess',
  // Chromium reads only the last such list, so this one repeats what matters here of Playwright's own.
  'AimEnabled',
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'ThirdPartyStoragePartitioning',
]

/** These give each page of a tab a frame and a process of its own, which only the back/forward cache needs. */
const PAGE_CACHE_FEATURES = ['RenderDocument', 'ProactivelySwapBrowsingInstance']

const FLAGS = [
  '--disable-gpu',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE ::1',
  // Without these, Chromium calls its maker's servers at every start.
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

/** The back/forward cache needs the whole browser. Playwright turns it off, and cannot follow a page into it. */
export async function launchChromium({ pageCache = false } = {}): Promise<Browser> {
  const ignoreDefaultArgs = pageCache ? ['--disable-back-forward-cache'] : []
  const executablePath = await requireProgram(pageCache ? 'chromium' : 'chromium-shell')
  const disabled = [...DISABLED_FEATURES, ...(pageCache ? [] : PAGE_CACHE_FEATURES)]
  const args = [`--disable-features=${disabled}`, ...FLAGS]
  // A profile's tabs then share a process, as they do in a browser that has many open. Profiles never do.
  if (!pageCache) args.push('--renderer-process-limit=1')
  // Playwright's own handler of SIGTERM would keep this process alive.
  return chromium.launch({ executablePath, args, ignoreDefaultArgs, handleSIGTERM: false })
}
