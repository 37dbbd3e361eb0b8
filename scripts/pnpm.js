// Runs the project's version of pnpm, fetched through npm: `npm run pnpm -- add ...`.
import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

const PNPM = 'pnpm@10.34.10'

export const root = fileURLToPath(new URL('..', import.meta.url))

/** Runs a command with this terminal, and ends the process if it fails. */
export function run(command, args, options = {}) {
  const shell = process.platform === 'win32'
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', shell, ...options })
  if (status === 0) return
  console.error(`${command} ${args.join(' ')} failed${error ? `: ${error.message}` : ''}`)
  process.exit(status ?? 1)
}

export function pnpm(...args) {
  // npm prepares a clone with --force, under which pnpm would fetch every platform's binaries.
  const env = { ...process.env, SYMPHONY_IN_PNPM: 'true', npm_config_force: 'false' }
  run('npm', ['exec', '--yes', '--no-package-lock-only', `--package=${PNPM}`, '--', 'pnpm', ...args], { env })
}

if (process.argv[1] === fileURLToPath(import.meta.url)) pnpm(...process.argv.slice(2))
