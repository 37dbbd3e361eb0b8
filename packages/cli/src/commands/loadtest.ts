import { appendFile, readFile, writeFile } from 'node:fs/promises'
import {
  htmlReport,
  LoadTestError,
  type LoadTestOptions,
  mergeResults,
  parseResult,
  progressLine,
  type Result,
  runLoadTest,
  textReport,
} from '@symphony/loadtest'
import { CommandError } from '../command-error.ts'

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const

export interface Output {
  json?: boolean
  report?: string
}

/** Makes one line of what the user can put right, and lets a bug keep its stack. */
async function explained<Value>(lead: string, work: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await work()
  } catch (cause) {
    if (!(cause instanceof LoadTestError || (cause instanceof Error && 'syscall' in cause))) throw cause
    throw new CommandError(lead + cause.message, { cause })
  }
}

async function show(result: Result, { json, report }: Output): Promise<void> {
  if (json) console.error(textReport(result))
  console.log(json ? JSON.stringify(result) : textReport(result))
  if (!result.ok) process.exitCode = 1
  if (report !== undefined) await explained('cannot write the report: ', () => writeFile(report, htmlReport(result)))
}

export async function run(options: LoadTestOptions, output: Output): Promise<void> {
  const { report } = output
  // Found out now, and not after an hour of load.
  if (report !== undefined) await explained('cannot write the report: ', () => appendFile(report, ''))

  const stopping = new AbortController()
  const stop = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop)
    console.error('Stopping. A second Ctrl-C ends it at once, and leaves its rooms behind.')
    stopping.abort()
  }
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  // Ctrl-C also ends a `tee` that reads the output, and the rooms must still be deleted.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

  const result = await explained('', () =>
    runLoadTest({ ...options, signal: stopping.signal, onProgress: (now) => console.error(progressLine(now)) }),
  )
  await show(result, output)
}

export async function merge(files: string[], maxP99Ms: number | undefined, output: Output): Promise<void> {
  const read = (file: string) =>
    explained(`cannot merge ${file}: `, async () => parseResult(await readFile(file, 'utf8')))
  const results = await Promise.all(files.map(read))
  await show(await explained('', () => mergeResults(results, maxP99Ms)), output)
}
