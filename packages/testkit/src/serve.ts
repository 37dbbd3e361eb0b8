import { fileURLToPath } from 'node:url'
import { Child, type Exit } from './child.ts'
import { answersOk } from './http.ts'
import { freePort } from './ports.ts'
import { tempDir } from './temp-dir.ts'

const BIN = fileURLToPath(new URL('../../cli/bin/symphony.js', import.meta.url))

/** Node reads a machine's own certificates at each start, and nothing on loopback has use for them. */
const NOT_INHERITED = /^(SYMPHONY|AWS|ECS)_|^NODE_EXTRA_CA_CERTS$/

export interface ServeOptions {
  command?: 'serve' | 'dev' | 'dashboard'
  env?: NodeJS.ProcessEnv
  args?: string[]
  dataDir?: string
  port?: number
  /** Gives the `symphony` command of another release, at each start. */
  bin?: () => string | undefined
  /** A command that runs it, such as `nsenter` with its arguments. */
  through?: string[]
  /** Gets each line that it writes. */
  onLine?: (line: string) => void
}

export interface Served {
  /** `ws://127.0.0.1:<port>` */
  readonly url: string
  readonly httpUrl: string
  readonly port: number
  /** Changes with each restart. */
  readonly pid: number
  readonly dataDir: string
  /** What the latest process wrote. */
  output(): string
  /** Sends a signal, SIGKILL by default, and waits for the process to end. */
  kill(signal?: NodeJS.Signals): Promise<Exit>
  /** Starts again on the same port and folder, after a SIGKILL if it still runs. */
  restart(): Promise<void>
  /** Ends it in good order, if it still runs. */
  stop(): Promise<Exit>
}

/** Runs the built `symphony` command, with no settings but those given. */
export function symphony(
  args: readonly string[],
  env: NodeJS.ProcessEnv = {},
  onLine?: (line: string) => void,
  through: string[] = [],
  bin: string = BIN,
): Child {
  const inherited = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))
  const [command = '', ...rest] = [...through, process.execPath, bin, ...args]
  return new Child(command, rest, { env: { ...Object.fromEntries(inherited), ...env }, onLine })
}

/** Whether an automatic version comes during a test depends on how long that takes, so a test that wants them asks for them. */
const DEFAULTS = { SYMPHONY_AUTH: 'off', ...(process.env.VITEST && { SYMPHONY_VERSION_INTERVAL: 'off' }) }

/** Starts the built server as a process of its own, with auth off unless `env` says otherwise. */
export async function serve(options: ServeOptions = {}): Promise<Served> {
  const { command = 'serve', args = [], dataDir = tempDir(), port = await freePort() } = options
  const env = { ...DEFAULTS, SYMPHONY_PORT: String(port), SYMPHONY_DATA_DIR: dataDir, ...options.env }
  const httpUrl = `http://127.0.0.1:${port}`
  let child: Child

  async function launch(): Promise<void> {
    child = symphony([command, ...args], env, options.onLine, options.through, options.bin?.())
    await child.waitUntil(() => answersOk(`${httpUrl}${command === 'dashboard' ? '/dashboard/healthz' : '/readyz'}`))
  }

  await launch()
  return {
    url: `ws://127.0.0.1:${port}`,
    httpUrl,
    port,
    dataDir,
    get pid() {
      return child.pid
    },
    output: () => child.output(),
    kill: (signal) => child.kill(signal),
    async restart() {
      await child.kill()
      await launch()
    },
    stop: () => child.stop(),
  }
}
