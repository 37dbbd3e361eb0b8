import { execFile } from 'node:child_process'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { start } from './child.ts'
import { freePort } from './ports.ts'
import { requireProgram } from './programs.ts'
import type { Service } from './service.ts'
import { tempDir } from './temp-dir.ts'
import { until } from './until.ts'

export interface RedisOptions {
  port?: number
  /** The primary, or a line to it. The start waits for the first full copy. */
  replicaOf?: { port: number }
}

export interface RedisService extends Service {
  /** Runs one command, and gives its reply as `redis-cli` prints it. */
  command(...words: string[]): Promise<string>
}

/** A Redis that keeps nothing on disk. Stopping it is a crash, and a new one on its port is empty. */
export async function startRedis(options: RedisOptions = {}): Promise<RedisService> {
  const { port = await freePort(), replicaOf } = options
  const program = await requireProgram('redis-server')
  const args = [
    ...['--bind', '127.0.0.1', '--port', String(port), '--dir', tempDir()],
    ...['--save', '', '--repl-diskless-sync-delay', '0'],
    ...(replicaOf ? ['--replicaof', '127.0.0.1', String(replicaOf.port)] : []),
  ]
  const child = await start(program, args, { ready: (redis) => /ready to accept connections/i.test(redis.output()) })

  async function command(...words: string[]): Promise<string> {
    const cli = join(dirname(program), 'redis-cli')
    const { stdout } = await promisify(execFile)(cli, ['-e', '-h', '127.0.0.1', '-p', String(port), ...words])
    return stdout.trim()
  }

  if (replicaOf) {
    await until('the replica to copy', async () => (await command('INFO', 'replication')).includes('link_status:up'))
  }
  return { port, url: `redis://127.0.0.1:${port}`, command, stop: async () => void (await child.kill()) }
}
