import { CommandError } from './command-error.ts'
import { createProgram } from './program.ts'

try {
  await createProgram().parseAsync()
} catch (error) {
  // Anything else is a bug, and its stack is worth showing.
  if (!(error instanceof CommandError)) throw error
  console.error(`symphony: ${error.message}`)
  process.exitCode = 1
}
