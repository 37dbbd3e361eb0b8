import axe from 'axe-core'
import type { Page } from 'playwright-core'

/** What axe finds wrong with a page. It is spared describing all that is right. */
export async function violationsOf(page: Page, options: axe.RunOptions = { preload: false }): Promise<axe.Result[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(`${axe.source}; null`)
  const settings = JSON.stringify({ resultTypes: ['violations'], ...options })
  return page.evaluate(`axe.run(${settings}).then(({ violations }) => violations)`)
}
