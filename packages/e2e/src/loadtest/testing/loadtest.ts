import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { symphony, tempDir } from '@symphony/testkit'
import { onTestFinished } from 'vitest'

/** A few users for a moment. A later flag overrides these. */
const SMALL = '--users 4 --seconds 1 --ramp 0 --edit-rate 10'.split(' ')

/** Starts `symphony loadtest --json`. */
export function launch(args: string[], env: NodeJS.ProcessEnv = {}) {
  let json = 'null'
  const child = symphony(['loadtest', '--json', ...args], env, (line) => {
    if (line.startsWith('{')) json = line
  })
  onTestFinished(async () => void (await child.kill()))
  const ended = child.exited.then(({ code }) => ({ code, output: child.output(), result: JSON.parse(json) }))
  return { child, ended }
}

export const start = ({ url }: { url: string }, flags = '', env: NodeJS.ProcessEnv = {}) =>
  launch(['--url', url, ...SMALL, ...flags.split(' ').filter(Boolean)], env)

export const loadtest = (...args: Parameters<typeof start>) => start(...args).ended

export function fileOf(result: unknown) {
  const file = join(tempDir(), 'result.json')
  writeFileSync(file, JSON.stringify(result))
  return file
}
