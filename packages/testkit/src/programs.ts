import { accessSync, constants, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { Child } from './child.ts'
import { tryLock } from './lock.ts'
import { until } from './until.ts'

/** Just below the numbers that `freePort` locks. */
const INSTALL_LOCK = 19_999
const STEP_TIMEOUT_MS = 5 * 60_000

/** The time to give a hook that calls {@link requireProgram}, which may wait for another's install before its own. */
export const INSTALL_TIMEOUT_MS: number = 4 * STEP_TIMEOUT_MS

export type Program = 'chromium' | 'prlimit'

type Manager = 'apt-get' | 'dnf' | 'brew'

interface Recipe {
  /** The names that it goes by. */
  commands: string[]
  /** Where else than on PATH an installer puts it. */
  folders: string[]
  /** What follows `install`, for each package manager that has it. */
  packages: Partial<Record<Manager, string[]>>
}

const PROGRAMS: Record<Program, Recipe> = {
  chromium: {
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'Chromium', 'Google Chrome'],
    folders: ['/Applications/Chromium.app/Contents/MacOS', '/Applications/Google Chrome.app/Contents/MacOS'],
    packages: { 'apt-get': ['chromium'], dnf: ['chromium'], brew: ['--cask', 'chromium'] },
  },
  prlimit: { commands: ['prlimit'], folders: [], packages: { 'apt-get': ['util-linux'], dnf: ['util-linux'] } },
}

const APT_WAIT = ['-o', 'DPkg::Lock::Timeout=300']

const MANAGERS: Record<Manager, { needsRoot: boolean; refresh?: string[]; install: string[] }> = {
  'apt-get': {
    needsRoot: true,
    refresh: ['update'],
    install: ['install', '-y', '--no-install-recommends', ...APT_WAIT],
  },
  dnf: { needsRoot: true, install: ['install', '-y'] },
  brew: { needsRoot: false, install: ['install'] },
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function find(commands: string[], folders: string[] = []): string | undefined {
  const places = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...folders]
  return commands.flatMap((command) => places.map((place) => join(place, command))).find(isExecutable)
}

/** Gives the installer's output, which explains a failure. */
async function install({ packages }: Recipe): Promise<string> {
  const manager = (Object.keys(MANAGERS) as Manager[]).find((name) => find([name]))
  if (!manager) return `There is none of ${Object.keys(MANAGERS).join(', ')} on PATH.`
  const names = packages[manager]
  if (!names) return `${manager} has no package for it.`
  const { needsRoot, refresh, install } = MANAGERS[manager]
  const run = async (args: string[]): Promise<string> => {
    const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }
    const sudo = needsRoot && process.getuid?.() !== 0
    const child = sudo ? new Child('sudo', ['-n', manager, ...args], options) : new Child(manager, args, options)
    const timer = setTimeout(() => child.stop(), STEP_TIMEOUT_MS)
    await child.exited
    clearTimeout(timer)
    return `${manager} ${args.join(' ')}\n${child.output().slice(-2000)}`
  }
  // One unreachable source fails a refresh, and need not fail the install.
  if (refresh) await run(refresh)
  return run([...install, ...names])
}

/** The path of a program that tests need. If it is missing, the machine's package manager installs it. */
export async function requireProgram(name: Program): Promise<string> {
  const recipe = PROGRAMS[name]
  const locate = (): string | undefined => find(recipe.commands, recipe.folders)
  // Looked for under the lock too, since a program shows on PATH before its install has finished.
  const release = await until('another install to end', () => tryLock(INSTALL_LOCK), INSTALL_TIMEOUT_MS)
  try {
    const present = locate()
    if (present) return present
    console.error(`Installing ${name}, which the tests need`)
    const output = await install(recipe)
    const installed = locate()
    if (installed) return installed
    throw new Error(`The tests need ${name} and could not install it. Put it on PATH and run them again.\n${output}`)
  } finally {
    release()
  }
}
