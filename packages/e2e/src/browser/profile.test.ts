import { expect, onTestFinished, test } from 'vitest'
import { withChromium } from './browser.ts'
import { newProfile, spareProfile, wipeAndKeep } from './profile.ts'
import { serveScript } from './script-page.ts'

withChromium()

test('a profile that is kept for a later test has nothing stored, and no other tab', async () => {
  const site = await serveScript('')
  onTestFinished(site.close)
  const options = { viewport: { width: 500, height: 500 } }
  const profile = await newProfile(options)
  const { context, page } = profile
  onTestFinished(() => context.close())
  const stored = () =>
    page.evaluate(async () =>
      [document.cookie, localStorage, sessionStorage, await indexedDB.databases()].map(({ length }) => length),
    )
  await page.goto(site.url)
  await page.evaluate(`document.cookie = 'a=b'; localStorage.a = sessionStorage.a = 1; void indexedDB.open('a')`)
  await expect.poll(stored).toEqual([3, 1, 1, 1])
  await context.newPage()

  await wipeAndKeep(profile, new Set([site.url]))
  expect(spareProfile(options)).toBe(profile)
  await page.goto(site.url)
  expect([await stored(), context.pages().length]).toEqual([[0, 0, 0, 0], 1])
})
