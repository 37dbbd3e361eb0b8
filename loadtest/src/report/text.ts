import type { Result } from '../results/result.ts'
import type { Progress } from '../run.ts'
import { describeRun, facts, latencyTable, milliseconds, PASSED, whole } from './summary.ts'

function aligned(rows: readonly string[][], pad: 'padStart' | 'padEnd'): string[] {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0))
  const fit = (cell: string, column: number) => cell[column === 0 ? 'padEnd' : pad](width(column))
  return rows.map((row) => row.map(fit).join('   ').trimEnd())
}

export function textReport(result: Result): string {
  const lines = [
    ...result.runs.map(describeRun),
    '',
    ...aligned(latencyTable(result), 'padStart'),
    '',
    ...aligned(facts(result), 'padEnd'),
    '',
    ...result.warnings.map((warning) => `Warning: ${warning}`),
    ...(result.ok ? [`Passed: ${PASSED}`] : result.failures.map((failure) => `Failed: ${failure}`)),
  ]
  // Some of it comes from a server or a file, and must not drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, '\uFFFD')).join('\n')
}

export function progressLine(progress: Progress): string {
  if (progress.phase === 'delete') return 'Deleting the rooms'
  const { phase, second, stepSeconds, sample } = progress
  const p99 = (measure: 'edit' | 'presence' | 'saved') => {
    const one = sample.latency[measure]
    return `${measure} ${(one ? milliseconds(one.p99) : '-').padStart(5)}`
  }
  return [
    `${String(second).padStart(4)} s ${phase.padEnd(5)}`,
    `${whole(sample.users).padStart(6)} users`,
    `${whole((sample.counts.edits ?? 0) / stepSeconds).padStart(6)} edits/s`,
    `p99 ms: ${p99('edit')} ${p99('presence')} ${p99('saved')}`,
    `${whole(sample.errors)} errors`,
    `${whole(sample.busy * 100)}% busy`,
  ].join('  ')
}
