import { execFile } from 'node:child_process'
import { chmodSync, chownSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import type { Certificate } from './certificate.ts'
import { type Child, start } from './child.ts'
import { freePort } from './ports.ts'
import { requireProgram } from './programs.ts'
import type { Service } from './service.ts'
import { tempDir } from './temp-dir.ts'

const USER = 'symphony'
export const POSTGRES_PASSWORD = 'symphony-local-password'
const NOBODY = 65_534

const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  fsync: 'off',
  // In its own folder, so that a killed server leaves nothing behind.
  dynamic_shared_memory_type: 'mmap',
}

const run = promisify(execFile)

export interface PostgresService extends Service {
  /** Runs SQL, and gives the rows as `psql` prints them: one a line, with "|" between the columns. */
  query(sql: string, database?: string): Promise<string>
  /** Starts it again after `stop`, on the same port and with the same data. */
  start(): Promise<void>
}

export function postgresUrl({ port }: { port: number }, database = 'postgres'): string {
  return `postgres://${USER}:${POSTGRES_PASSWORD}@127.0.0.1:${port}/${database}`
}

/** A folder, and the user who may run Postgres in it: it refuses to run as root. */
function home(): { cwd: string; uid?: number; gid?: number } {
  const cwd = tempDir()
  if (process.getuid?.() !== 0) return { cwd }
  chmodSync(dirname(cwd), 0o711)
  chownSync(cwd, NOBODY, NOBODY)
  return { cwd, uid: NOBODY, gid: NOBODY }
}

/** A new, empty Postgres that asks for a password. Given a certificate, it speaks only TLS. */
export async function startPostgres(tls?: Certificate): Promise<PostgresService> {
  const programs = dirname(realpathSync(await requireProgram('postgres')))
  const port = await freePort()
  const env = { PATH: process.env.PATH, LC_ALL: 'C', PGCLIENTENCODING: 'UTF8' }
  const options = { ...home(), env }
  const [data, passwordFile] = [join(options.cwd, 'data'), join(options.cwd, 'password')]
  writeFileSync(passwordFile, POSTGRES_PASSWORD)
  chmodSync(passwordFile, 0o644)
  const access = ['--username', USER, '--pwfile', passwordFile, '--auth', 'scram-sha-256']
  await run(join(programs, 'initdb'), ['--pgdata', data, '--encoding', 'UTF8', '--no-sync', ...access], options)
  if (tls) {
    const rules = 'hostssl all all 127.0.0.1/32 scram-sha-256\n'
    for (const [name, text] of Object.entries({
      'server.crt': tls.cert,
      'server.key': tls.key,
      'pg_hba.conf': rules,
    })) {
      writeFileSync(join(data, name), text, { mode: 0o600 })
      if (options.uid) chownSync(join(data, name), NOBODY, NOBODY)
    }
  }
  let child: Child

  async function launch(): Promise<void> {
    const settings = Object.entries({ ...SETTINGS, port, ssl: Boolean(tls) }).map(
      ([name, value]) => `--${name}=${value}`,
    )
    const ready = (postgres: Child): boolean => postgres.output().includes('ready to accept connections')
    // If it were killed, it would leave a segment of shared memory behind.
    child = await start(join(programs, 'postgres'), ['-D', data, ...settings], {
      ...options,
      ready,
      lastSignal: 'QUIT',
    })
  }

  await launch()
  return {
    port,
    url: postgresUrl({ port }),
    async query(sql, database) {
      const args = ['--no-psqlrc', '--no-align', '--tuples-only', '--command', sql, postgresUrl({ port }, database)]
      return (await run(join(programs, 'psql'), args, { env })).stdout.trim()
    },
    start: launch,
    // On SIGTERM it would wait for its clients to leave.
    stop: async () => void (await child.kill('SIGINT')),
  }
}
