import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { Result } from '../results/result.ts'
import { chartsOf } from './charts.ts'
import { describeRun, facts, latencyTable, PASSED } from './summary.ts'

const asset = (name: string): string => readFileSync(createRequire(import.meta.url).resolve(name), 'utf8')

const escaped = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)

const each = (tag: string, texts: readonly string[], attributes = ''): string =>
  texts.map((text) => `<${tag}${attributes}>${escaped(text)}</${tag}>`).join('')

function table([head = [], ...rows]: string[][]): string {
  const body = rows.map((row) => `<tr>${each('th', row.slice(0, 1), ' scope="row"')}${each('td', row.slice(1))}</tr>`)
  return `<table><thead><tr>${each('th', head, ' scope="col"')}</tr></thead><tbody>${body.join('')}</tbody></table>`
}

/** One page that needs no other file, and no network. */
export function htmlReport(result: Result): string {
  const verdict = result.ok ? 'Passed' : 'Failed'
  const startedAt = new Date(Math.min(...result.runs.map((run) => run.startedAt)))
  const definitions = facts(result).map(([name, value]) => each('dt', [name]) + each('dd', [value]))
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>${verdict}: Symphony load test</title>
<style>${asset('uplot/dist/uPlot.min.css')}${asset('@symphony/loadtest/assets/report.css')}</style>
</head>
<body>
<header>
<h1>Symphony load test <time>${startedAt.toISOString().slice(0, 19).replace('T', ' ')} UTC</time></h1>
${each('p', result.runs.map(describeRun))}
</header>
<main>
<section class="note ${verdict.toLowerCase()}"><h2>${verdict}</h2><ul>${each('li', result.ok ? [PASSED] : result.failures)}</ul></section>
${result.warnings.length > 0 ? `<section class="note warning"><h2>Warning</h2><ul>${each('li', result.warnings)}</ul></section>` : ''}
<div class="grid">
<section class="card">${table(latencyTable(result))}</section>
<section class="card"><dl>${definitions.join('')}</dl></section>
</div>
<div class="grid" id="charts"></div>
</main>
<script type="application/json" id="data">${JSON.stringify(chartsOf(result)).replaceAll('<', '\\u003c')}</script>
<script>${asset('uplot/dist/uPlot.iife.min.js')}</script>
<script type="module">${asset('@symphony/loadtest/assets/report.js')}</script>
</body>
</html>
`
}
