import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir } from '@symphony/testkit'
import { expect, test } from 'vitest'
import { withChromium } from '../browser/browser.ts'
import { testServer } from '../testing/harness.ts'
import { listen } from '../testing/http.ts'
import { fileOf, launch, loadtest } from './testing/loadtest.ts'

const openPage = withChromium()
const merge = (results: unknown[], ...flags: string[]) => launch(['merge', ...results.map(fileOf), ...flags]).ended

test('results merge into one, by their histograms and their clocks', async () => {
  const server = await testServer()
  const [{ result: a }, { result: b }] = await Promise.all([
    loadtest(server, '--seconds 3'),
    loadtest(server, '--seconds 3 --users 2'),
  ])
  const { code, result } = await merge([a, b])
  expect([code, result.runs]).toEqual([0, [...a.runs, ...b.runs]])
  expect(result.counts).toMatchObject({ edits: 180, roomsChecked: 2 })
  expect(result.latency.edit).toMatchObject({
    count: a.latency.edit.count + b.latency.edit.count,
    max: Math.max(a.latency.edit.max, b.latency.edit.max),
  })

  const peakWith = async (shiftMs: number) => {
    const series = b.series.map((sample, step) => ({ ...sample, at: a.series[0].at + step * 1000 + shiftMs }))
    return Math.max(...(await merge([a, { ...b, series }])).result.series.map(({ users }) => users))
  }
  expect([await peakWith(300), await peakWith(60_000)]).toEqual([6, 4])

  const warningsWith = async (shiftMs: number) =>
    (await merge([a, { ...b, runs: [{ ...b.runs[0], startedAt: a.runs[0].startedAt + shiftMs }] }])).result.warnings
  const apart = expect.stringContaining('their users do not add up')
  expect(await warningsWith(300)).not.toContainEqual(apart)
  expect(await warningsWith(60_000)).toContainEqual(apart)

  expect((await merge([a, b], '--max-p99', '0.001')).code).toBe(1)
  const refusalOf = async (other: unknown) => (await merge([a, other])).output
  expect(await refusalOf(a)).toMatch(/^symphony: the run \w+ is given twice\n$/)
  expect(await refusalOf({})).toMatch(/^symphony: cannot merge .+ not a load test's result .+\n$/)
  b.series[0].latency.lag.histogram = 'AAAA'
  expect(await refusalOf(b)).toContain('its histogram is damaged')
})

test('the report is one page that draws its charts, follows the colour scheme, and keeps text as text', async () => {
  const { result } = await loadtest(await testServer(), '--seconds 2')
  const markup = '</script><img src=x onerror="throw 1">'
  result.runs[0].cutShort = markup
  result.runs[0].urls = [markup]
  result.errors = { [markup]: 1 }
  const file = join(tempDir(), 'report.html')
  expect((await merge([result], '--report', file)).code).toBe(1)

  const url = await listen((_, response) => response.setHeader('content-type', 'text/html').end(readFileSync(file)))
  const page = await openPage(url)
  await page.locator('section', { hasText: 'Edit delivery ms' }).locator('canvas').waitFor()
  expect(await page.getByText(markup).count()).toBe(3)
  expect(await page.locator('img, [src], [href]').count()).toBe(0)
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
  const light = await background()
  await page.emulateMedia({ colorScheme: 'dark' })
  expect(await background()).not.toBe(light)
})
