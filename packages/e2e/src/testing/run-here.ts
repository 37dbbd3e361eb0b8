import { vi } from 'vitest'
import { createProgram } from '../../../cli/src/program.ts'

/**
 * Runs `symphony export` or `import` in the test's own process, which saves the cost of a start. One runs at a time.
 * It rejects where the command would stop with one line, so a test of that line needs `run`.
 */
export async function runHere(args: string[], env: NodeJS.ProcessEnv = {}) {
  let output = ''
  function print(text: string) {
    output += text
    return true
  }
  const spies = [
    vi.spyOn(process.stderr, 'write').mockImplementation(print),
    vi.spyOn(console, 'log').mockImplementation((line) => print(`${line}\n`)),
    vi.spyOn(console, 'error').mockImplementation((line) => print(`${line}\n`)),
  ]
  for (const [name, value] of Object.entries({ SYMPHONY_SECRET: '', ...env })) vi.stubEnv(name, value)
  try {
    await createProgram().parseAsync(args, { from: 'user' })
    return { code: process.exitCode ?? 0, output }
  } finally {
    process.exitCode = undefined
    vi.unstubAllEnvs()
    for (const spy of spies) spy.mockRestore()
  }
}
