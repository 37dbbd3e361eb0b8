// Runs other programs for the scripts. It imports only Node's modules, because it runs before anything is installed.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const PNPM = 'pnpm@10.34.10'

export const root = fileURLToPath(new URL('..', import.meta.url))

/** Runs a command with this terminal, and ends the process if it fails. */
export function run(command, args, options = {}) {
  // On Windows, npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32'
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', shell, ...options })
  if (status === 0) return
  console.error(`${command} ${args.join(' ')} failed${error ? `: ${error.message}` : ''}`)
  process.exit(status ?? 1)
}

/** Runs the project's version of pnpm, which npm fetches. */
export function pnpm(...args) {
  // npm installs from Git with --force, under which pnpm would fetch every platform's binaries.
  const env = { ...process.env, npm_config_force: 'false' }
  run('npm', ['exec', '--yes', '--no-package-lock-only', `--package=${PNPM}`, '--', 'pnpm', ...args], { env })
}
