import { INSTALL_TIMEOUT_MS } from '@symphony/testkit'
import type { BrowserContextOptions, Page, Request, WebError } from 'playwright-core'
import { beforeAll, expect, onTestFinished } from 'vitest'
import { newProfile, sharedBrowser, spareProfile, wipeAndKeep } from './profile.ts'

export interface PageOptions extends BrowserContextOptions {
  /**
   * Whether the page may be one that other tests use too, with its storage wiped in between. It may not if the test
   * leaves something else on it: an init script, a listener, a route for sockets or a service worker.
   */
  reuse?: boolean
  /** Without it the page stays blank, and the address only names its origin. */
  visit?: boolean
}

export type OpenPage = (url: string, options?: PageOptions) => Promise<Page>

/** For a page that must open while its server is down. */
export const WITH_SERVICE_WORKER: PageOptions = { serviceWorkers: 'allow', reuse: false }

/**
 * Gives a test file Chromium. Each page that it opens is a user of its own, who shares no storage with the rest, and
 * ends with its test. That test fails if the page throws, or asks for anything from an origin other than its own and
 * `otherOrigins`.
 */
export function withChromium(otherOrigins: () => string[] = () => [], defaults: PageOptions = {}): OpenPage {
  beforeAll(async () => void (await sharedBrowser()), INSTALL_TIMEOUT_MS)

  return async (url, given) => {
    const { reuse = false, visit = true, ...rest } = { ...defaults, ...given }
    const options: BrowserContextOptions = { viewport: { width: 1200, height: 700 }, serviceWorkers: 'block', ...rest }
    const profile = (reuse && spareProfile(options)) || (await newProfile(options))
    const { context, page } = profile
    const faults: string[] = []
    const visited = new Set<string>()
    const onError = (error: WebError) => faults.push(`threw ${error.error().stack}`)
    function onRequest(request: Request) {
      const { origin } = new URL(request.url())
      if (request.isNavigationRequest()) visited.add(origin)
      if (origin !== new URL(url).origin && !otherOrigins().includes(origin)) faults.push(`asked for ${request.url()}`)
    }
    context.on('weberror', onError).on('request', onRequest)
    onTestFinished(async ({ task }) => {
      // What a page does as it is taken away is no part of its test.
      context.off('weberror', onError).off('request', onRequest)
      const isSound = task.result?.state !== 'fail' && faults.length === 0 && !page.isClosed()
      await (reuse && isSound ? wipeAndKeep(profile, visited) : context.close())
      expect(faults).toEqual([])
    })
    if (visit) await page.goto(url)
    return page
  }
}

/** As `withChromium`, with pages that are reused unless a test says otherwise. */
export const withReusedPages = (otherOrigins?: () => string[]): OpenPage => withChromium(otherOrigins, { reuse: true })
