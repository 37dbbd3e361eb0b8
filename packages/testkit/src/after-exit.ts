import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'

/**
 * Runs a shell command once this process has ended. Its `$1` is the last line given to the returned function.
 * An `exit` listener would not do, since test runners kill their workers. A shell waits on a pipe instead,
 * which the system closes however this process ends.
 */
export function afterExit(command: string): (argument: string) => void {
  const shell = spawn('/bin/sh', ['-c', `while IFS= read -r line; do set -- "$line"; done; ${command}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  const pipe = shell.stdin as Socket
  // A shell that is gone already has nothing to be told.
  pipe.on('error', () => {})
  pipe.unref()
  shell.unref()
  return (argument) => void pipe.write(`${argument}\n`)
}
