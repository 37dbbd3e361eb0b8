import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Redis } from 'ioredis'
import type { Certificate } from './certificate.ts'
import { start } from './child.ts'
import { freePort } from './ports.ts'
import { requireProgram } from './programs.ts'
import type { Service } from './service.ts'
import { tempDir } from './temp-dir.ts'
import { until } from './until.ts'

/** With these, ioredis sends nothing but the command. */
const BARE = {
  protocol: 2,
  maintNotifications: 'disabled',
  disableClientInfo: true,
  enableReadyCheck: false,
  retryStrategy: null,
} as const
const MAX_REPLY_DEPTH = 8

export interface RedisOptions {
  port?: number
  /** The primary, or a line to it. The start waits for the first full copy. */
  replicaOf?: { port: number }
  /** Speaks only TLS, and asks for the password. */
  secured?: Certificate & { password: string }
  /** Further arguments for `redis-server`. */
  args?: string[]
  /** Are written to its folder first, by name. */
  files?: Record<string, string>
}

export interface RedisService extends Service {
  readonly pid: number
  /** Runs one command, and gives its reply as text, with a line for each element. */
  command(...words: string[]): Promise<string>
}

/** A Redis that keeps nothing on disk. Stopping it is a crash, and a new one on its port is empty. */
export async function startRedis(options: RedisOptions = {}): Promise<RedisService> {
  const { port = await freePort(), replicaOf, secured, files = {} } = options
  const program = await requireProgram('redis-server')
  const dir = tempDir()
  const pem = join(dir, 'tls.pem')
  if (secured) writeFileSync(pem, secured.cert + secured.key)
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text)
  const tls = [
    ...['--tls-port', String(port), '--tls-auth-clients', 'no'],
    ...['--tls-cert-file', pem, '--tls-key-file', pem, '--tls-ca-cert-file', pem],
  ]
  const args = [
    ...['--bind', '127.0.0.1', '--dir', dir],
    ...(secured ? ['--port', '0', ...tls, '--requirepass', secured.password] : ['--port', String(port)]),
    ...['--save', '', '--repl-diskless-sync-delay', '0'],
    ...(replicaOf ? ['--replicaof', '127.0.0.1', String(replicaOf.port)] : []),
    ...(options.args ?? []),
  ]
  const child = await start(program, args, { ready: (redis) => /ready to accept connections/i.test(redis.output()) })

  /** Each has a connection of its own, which no count of clients or later fault can meet. */
  async function command(name: string, ...args: string[]): Promise<string> {
    const access = secured && { tls: { ca: secured.cert }, password: secured.password }
    const redis = new Redis({ host: '127.0.0.1', port, ...access, ...BARE }).on('error', () => {})
    try {
      return [await redis.call(name, ...args)].flat(MAX_REPLY_DEPTH).join('\n').trim()
    } finally {
      redis.disconnect()
    }
  }

  if (replicaOf) {
    await until('the replica to copy', async () => (await command('INFO', 'replication')).includes('link_status:up'))
  }
  return {
    port,
    url: `${secured ? 'rediss' : 'redis'}://127.0.0.1:${port}`,
    pid: child.pid,
    command,
    stop: async () => void (await child.kill()),
  }
}
