import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'

/**
 * Runs a shell command once this process has ended, unless the returned function is called first.
 * An `exit` listener would not do, since test runners kill their workers. A shell waits on a pipe instead,
 * which the system closes however this process ends.
 */
export function afterExit(command: string, argument: string): () => void {
  const shell = spawn('/bin/sh', ['-c', `read -r _ || ${command}`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  const pipe = shell.stdin as Socket
  // A shell that is gone already needs no calling off.
  pipe.on('error', () => {})
  pipe.unref()
  shell.unref()
  return () => pipe.end('\n')
}
