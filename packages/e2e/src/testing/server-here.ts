// A real server in the test's own process, which starts at a seventh of the cost. One that gets a signal needs `testServer`.
import { Symphony } from '@symphony/node'
import { startServer } from '@symphony/server'
import { freePort, type Served, type ServeOptions, tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import { onTestFinished } from 'vitest'
import { eventsFrom } from '../../../cli/src/settings/events.ts'
import { limitsFrom } from '../../../cli/src/settings/limits.ts'
import { readSettings } from '../../../cli/src/settings/read.ts'
import { SERVER_SETTINGS } from '../../../cli/src/settings/table.ts'
import { SECRET } from './tokens.ts'

const DEFAULTS = { SYMPHONY_AUTH: 'off', SYMPHONY_VERSION_INTERVAL: 'off' }
const GUARDED = { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET }

/** On the embedded store, until the test ends. `env` may set auth, limits, events, versions and the internal port. */
export async function serverHere(options: Pick<ServeOptions, 'env' | 'dataDir' | 'port'> = {}) {
  const { env, dataDir = tempDir(), port = await freePort() } = options
  const settings = readSettings([...SERVER_SETTINGS, 'auth'], {}, { ...DEFAULTS, ...env })
  const { auth, secret, internalPort, versionInterval, versionRetention } = settings
  let log: string[]

  function launch() {
    log = []
    const logger = pino({ formatters: { level: (level) => ({ level }) } }, { write: (line) => log.push(line) })
    const plain = { port, dataDir, logger, auth, secret, internalPort, versionInterval, versionRetention }
    return startServer({ ...plain, limits: limitsFrom(settings), ...eventsFrom(settings) })
  }

  let server = await launch()
  onTestFinished(() => server.close())
  return {
    url: `ws://127.0.0.1:${port}`,
    httpUrl: `http://127.0.0.1:${port}`,
    port,
    dataDir,
    /** What it has logged since its latest start. */
    output: () => log.join(''),
    stop: () => server.close(),
    /** Starts again on the same port and folder, after a clean stop if it still runs. */
    async restart() {
      await server.close()
      server = await launch()
    },
  }
}

/** One that checks tokens, its backend, and the settings that lead a command to it. */
export async function guardedServerHere(settings: NodeJS.ProcessEnv = {}) {
  const server = await serverHere({ env: { ...GUARDED, ...settings } })
  const backend = new Symphony({ url: server.url, secret: SECRET })
  return { server, backend, env: { SYMPHONY_URL: server.url, SYMPHONY_SECRET: SECRET } }
}

/** Takes over the port and folder of a server's process, after a SIGKILL if it still runs. */
export async function restartHere(server: Served, env?: NodeJS.ProcessEnv) {
  await server.kill()
  return serverHere({ port: server.port, dataDir: server.dataDir, env })
}

/** The same for a server that checks tokens. */
export const restartGuardedHere = (server: Served) => restartHere(server, GUARDED)
