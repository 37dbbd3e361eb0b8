// A cluster whose every line can be broken, and mended again for the next test.
import {
  type ClusterOptions,
  type ClusterServer,
  type RedisService,
  type Routes,
  redisClusterProxy,
  startCluster,
  startRedis,
  type TcpProxy,
  tcpProxy,
  until,
} from '@symphony/testkit'
import { backendOf } from './backend.ts'
import type { Defer } from './clean-ups.ts'
import { type Passes, redisTap } from './redis-tap.ts'

export interface LogLine {
  msg: string
  level: string
  [field: string]: unknown
}

export interface StagedServer extends ClusterServer {
  lines: Record<keyof Routes, TcpProxy>
  /** Its log lines with this message, over all restarts, and all tests that share it. */
  logged(message: string): LogLine[]
}

export interface RigOptions extends ClusterOptions {
  /** Without it, each server holds its own clients' rooms, as it does whenever routing fails. */
  routing?: boolean
  /** Lets a test see and lose what passes between the servers and Redis. */
  tapsRedis?: boolean
}

export type Rig = Awaited<ReturnType<typeof startRig>>

/** `defer` is given all that has to be stopped. */
export async function startRig({ routing = false, tapsRedis = false, ...options }: RigOptions, defer: Defer) {
  const lines: StagedServer['lines'][] = []
  const taps = new Map<number, Passes>()
  const logs: (LogLine & { from: number })[] = []
  /** The lines that were led elsewhere, and the ports that they first led to. */
  const diverted = new Map<TcpProxy, number>()

  function closing<Line extends { close(): unknown }>(line: Line) {
    defer(() => line.close())
    return line
  }

  async function lineTo({ port }: { port: number }) {
    const proxy = closing(await tcpProxy(port))
    function retarget(otherPort: number) {
      diverted.set(proxy, port)
      proxy.retarget(otherPort)
    }
    return { ...proxy, retarget }
  }

  async function lineToRedis(redis: { port: number }, passes: Passes) {
    if (options.redisCluster) return closing(await redisClusterProxy(options.redisCluster, passes))
    return lineTo(tapsRedis ? closing(await redisTap(redis.port, passes)) : redis)
  }

  const cluster = await startCluster({
    servers: 3,
    ...options,
    env: { SYMPHONY_LOG_LEVEL: 'debug', SYMPHONY_ROUTING: String(routing), ...options.env },
    async route({ redis, s3, dynamodb, postgres }, index) {
      lines[index] = {
        redis: await lineToRedis(redis, (message, direction) => taps.get(index)?.(message, direction) ?? true),
        s3: await lineTo(s3),
        dynamodb: await lineTo(dynamodb),
        postgres: await lineTo(postgres),
      }
      return lines[index]
    },
    onLine: (line, from) =>
      logs.push({ from, ...(line.startsWith('{') ? JSON.parse(line) : { level: 'raw', msg: line }) }),
  })
  let primary: RedisService | null = cluster.redis
  defer(() => primary !== cluster.redis && primary?.stop())
  defer(() => Promise.all(cluster.servers.map((server) => server.kill())).then(cluster.stop))

  const servers = cluster.servers.map((server, index) =>
    Object.assign(server, {
      lines: lines[index],
      logged: (message: string) => logs.filter((line) => line.from === index && line.msg === message),
    }),
  ) as [StagedServer, StagedServer, StagedServer, ...StagedServer[]]

  const redis = {
    port: cluster.redis.port,
    url: cluster.redis.url,
    command: cluster.redis.command,
    async stop() {
      await primary?.stop()
      primary = null
    },
    /** Starts an empty one on its port, if it was stopped. */
    async start() {
      primary ??= await startRedis({ port: redis.port })
    },
  }

  const isRunning = ({ httpUrl }: StagedServer) => fetch(`${httpUrl}/readyz`).then(Boolean, () => false)

  /** The list comes from Redis and S3, and the prefix keeps it empty. */
  const reachesStores = async (server: StagedServer) =>
    (await backendOf(cluster).call(server, 'GET', '/rooms?source=store&prefix=-')).status === 200

  const subscribers = async () =>
    Number((await redis.command('PUBSUB', 'NUMSUB', 'symphony:0:revocations')).split('\n')[1])

  return {
    servers,
    cluster,
    redis,
    logs,

    /** Shows one server's Redis traffic to `passes`, and loses what it refuses. On a Redis Cluster it comes in chunks. */
    tapRedis(server: StagedServer, passes: Passes) {
      if (!tapsRedis) throw new Error('The stage needs the option tapsRedis')
      taps.set(servers.indexOf(server), passes)
    },

    /** Undoes a test's faults, starts those of the first `count` servers that have ended, and waits until all is well. */
    async mend(count = servers.length) {
      await redis.start()
      taps.clear()
      for (const [line, port] of diverted) line.retarget(port)
      diverted.clear()
      for (const line of lines.flatMap(Object.values)) line.restore()
      const running = await Promise.all(
        servers.map(async (server, index) => {
          if (await isRunning(server)) return until('a server to reach its stores', () => reachesStores(server))
          if (index < count) await server.restart()
          return index < count
        }),
      )
      if (options.redisCluster) return
      await until('every server to subscribe', async () => (await subscribers()) === running.filter(Boolean).length)
    },
  }
}
