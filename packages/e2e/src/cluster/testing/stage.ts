// Clusters whose every line can be broken. Tests run side by side, so each gets its own through its context.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Hello } from '@symphony/protocol'
import {
  type ClusterOptions,
  type ClusterServer,
  callDynamoDb,
  INSTALL_TIMEOUT_MS,
  type PostgresService,
  type Routes,
  redisClusterProxy,
  requireProgram,
  type Service,
  startCluster,
  startRedis,
  type TcpProxy,
  tcpProxy,
  tcpTap,
  until,
} from '@symphony/testkit'
import { beforeAll, type TestContext } from 'vitest'
import { RawClient, roomUrl } from '../../testing/raw-client.ts'
import { sharedMinio, sharedMoto, sharedPostgres } from '../../testing/services.ts'

/** P2's bound. */
export const CONVERGE = { timeout: 10_000 }

export interface LogLine {
  msg: string
  level: string
  [field: string]: unknown
}

export interface StagedServer extends ClusterServer {
  lines: Record<keyof Routes, TcpProxy>
  /** Its log lines with this message, over all restarts. */
  logged(message: string): LogLine[]
}

export type Stage = Awaited<ReturnType<typeof openStage>>

type Passes = Parameters<typeof tcpTap>[1]

/** `expected` matches the failures of rooms that the test brings about. */
type Failures = { expected?: RegExp }

/** Without `routing`, each server holds its own clients' rooms, as it does whenever routing fails. */
type Routing = { routing?: boolean }

export type StageOptions = Pick<ClusterOptions, 'servers' | 'env' | 'envOf' | 'postgres' | 'redisCluster'> &
  Failures &
  Routing

/** Gives the function that stages a cluster on the shared S3, DynamoDB and Postgres. */
export function withStages(store: 'moto' | 'minio' = 'moto') {
  let dynamodb: Service
  let s3: Service
  let postgres: PostgresService
  beforeAll(async () => {
    // Each test starts its own, and has no time for an install.
    await requireProgram('redis-server')
    ;[dynamodb, postgres] = await Promise.all([sharedMoto(), sharedPostgres()])
    s3 = store === 'minio' ? await sharedMinio() : dynamodb
  }, INSTALL_TIMEOUT_MS)
  return (context: TestContext, options?: StageOptions) =>
    openStage(context, { aws: { s3, dynamodb }, postgres, ...options })
}

async function openStage(
  context: TestContext,
  { expected, routing = false, ...options }: ClusterOptions & Failures & Routing,
) {
  const cleanUps: (() => unknown)[] = []
  const defer = (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp)
  const lines: StagedServer['lines'][] = []
  const taps: Passes[] = []
  const logs: (LogLine & { from: number })[] = []
  context.onTestFinished(async () => {
    const failures: unknown[] = []
    for (const cleanUp of cleanUps) await (async () => cleanUp())().catch((error) => failures.push(error))
    if (failures.length > 0) throw failures[0]
    // The servers log this for a fault of their own, never for a service's.
    context
      .expect(logs.filter((line) => line.msg === 'room failed' && !expected?.test(JSON.stringify(line))))
      .toEqual([])
  })
  context.onTestFailed(() => {
    const telling = logs.filter(({ level }) => level !== 'debug').slice(-40)
    console.error(telling.map((line) => JSON.stringify(line)).join('\n'))
  })

  async function lineTo({ port }: { port: number }) {
    const line = await tcpProxy(port)
    defer(() => line.close())
    return line
  }

  async function lineToRedis({ port }: { port: number }, passes: Passes) {
    if (options.redisCluster) {
      const line = await redisClusterProxy(options.redisCluster, passes)
      defer(() => line.close())
      return line
    }
    const tap = await tcpTap(port, passes)
    defer(() => tap.close())
    return lineTo(tap)
  }

  const cluster = await startCluster({
    servers: 3,
    ...options,
    env: { SYMPHONY_LOG_LEVEL: 'debug', SYMPHONY_ROUTING: String(routing), ...options.env },
    async route({ redis, s3, dynamodb, postgres }, index) {
      lines[index] = {
        redis: await lineToRedis(redis, (chunk, direction) => taps[index]?.(chunk, direction) ?? true),
        s3: await lineTo(s3),
        dynamodb: await lineTo(dynamodb),
        postgres: await lineTo(postgres),
      }
      return lines[index]
    },
    onLine: (line, from) =>
      logs.push({ from, ...(line.startsWith('{') ? JSON.parse(line) : { level: 'raw', msg: line }) }),
  })
  defer(() => Promise.all(cluster.servers.map((server) => server.kill())).then(cluster.stop))
  const servers = cluster.servers.map((server, index) =>
    Object.assign(server, {
      lines: lines[index],
      logged: (message: string) => logs.filter((line) => line.from === index && line.msg === message),
    }),
  ) as [StagedServer, StagedServer, StagedServer, ...StagedServer[]]

  /** A raw client that has said hello, and may yet be refused. It never reconnects, so it can resend nothing. */
  async function knock({ url }: { url: string }, room: string, hello?: Partial<Hello>) {
    const client = await RawClient.open(roomUrl(url, room), hello)
    defer(() => client.close())
    return client
  }

  async function join(server: { url: string }, room: string, hello?: Partial<Hello>) {
    return (await knock(server, room, hello)).sync()
  }

  /** Joins as a real client does: again and again, with jitter, or a crowd would starve this process's own proxies. */
  function enter(server: { url: string }, room: string, hello?: Partial<Hello>) {
    return until(`a place in ${room}`, () => join(server, room, hello).catch(() => sleep(1000 * Math.random(), null)))
  }

  return {
    servers,
    cluster,
    redis: cluster.redis,
    defer,
    knock,
    join,
    enter,

    /** Joins on a server that does not hold the room and can find no peer, so it shows only what the stores have. */
    async enterFromStores(server: StagedServer, room: string) {
      server.lines.dynamodb.cut()
      const client = await enter(server, room)
      const loaded = await until('the load', () => server.logged('room loaded').findLast((line) => line.room === room))
      context.expect(loaded.source).toBe('store')
      return client
    },

    /** Waits until the directory names a holder of the room, which a server tells it in the background. */
    listed(room: string) {
      const rows = () => callDynamoDb(cluster.routes.dynamodb, 'Scan', { TableName: cluster.name })
      return until(`${room} to be listed`, async () => (await rows()).includes(room))
    },

    /** Shows one server's Redis traffic to `passes`, and loses what it refuses. */
    tapRedis(server: StagedServer, passes: Passes) {
      taps[servers.indexOf(server)] = passes
    },

    /** A real replica of Redis, which can fall behind and then take the primary's place. */
    async addReplica() {
      const feed = await lineTo(cluster.redis)
      const replica = await startRedis({ replicaOf: feed })
      defer(() => replica.stop())
      const offset = async (redis: typeof replica) =>
        Number(/master_repl_offset:(\d+)/.exec(await redis.command('INFO', 'replication'))?.[1])
      return {
        async fallBehind() {
          const written = await offset(cluster.redis)
          await until('the replica to catch up', async () => (await offset(replica)) >= written)
          feed.cut()
        },
        async promote() {
          context.expect(await offset(replica), 'it missed writes').toBeLessThan(await offset(cluster.redis))
          await cluster.redis.stop()
          await replica.command('REPLICAOF', 'NO', 'ONE')
          for (const server of servers) server.lines.redis.retarget(replica.port)
        },
      }
    },
  }
}

/** Whether a chunk from Redis is a published message. */
export const isPublished = (chunk: Buffer) => /^[*>]3\r\n\$\d+\r\ns?message\r\n/.test(chunk.toString('latin1', 0, 32))

/** Types at the end of the text, and waits until that is saved. */
export function write(client: RawClient, text: string) {
  client.text.insert(client.text.length, text)
  return client.saved()
}

/** Deletes the text's last characters, and waits until that is saved. */
export function erase(client: RawClient, length: number) {
  client.text.delete(client.text.length - length, length)
  return client.saved()
}

export const textOf = (client: RawClient) => () => client.text.toString()
