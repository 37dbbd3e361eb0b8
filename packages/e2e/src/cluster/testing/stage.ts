// What a test does with a cluster whose every line can be broken: its own, or one that tests take turns with.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Hello } from '@symphony/protocol'
import { callDynamoDb, INSTALL_TIMEOUT_MS, requireProgram, startRedis, tcpProxy, until } from '@symphony/testkit'
import { afterAll, beforeAll, expect, type TestContext } from 'vitest'
import { RawClient, roomUrl } from '../../testing/raw-client.ts'
import { type Store, sharedAws, sharedPostgres } from '../../testing/services.ts'
import { cleanUps, type Defer } from './clean-ups.ts'
import { type LogLine, type Rig, type RigOptions, type StagedServer, startRig } from './rig.ts'

export type { StagedServer }

/** P2's bound. */
export const CONVERGE = { timeout: 10_000 }

export type Stage = ReturnType<typeof stageOn>

/** `expected` matches the failures of rooms that the test brings about. */
type Failures = { expected?: RegExp }

type Shape = Pick<RigOptions, 'servers' | 'env' | 'envOf' | 'postgres' | 'redisCluster' | 'routing' | 'tapsRedis'>

export type StageOptions = Shape & Failures

interface Turn extends Failures {
  /** The test uses only this many, so the others need not run. */
  servers?: number
  /** It needs a cluster that no test has used. Such a test comes first, or it costs a cluster of its own. */
  isFirst?: boolean
  /** It leaves a cluster that no test should use. Such a test comes last. */
  isLast?: boolean
}

/** Gives the function that stages a cluster for one test, on the shared S3, DynamoDB and Postgres. */
export function withStages(store: Store) {
  const start = withRigs(store)
  return async (context: TestContext, { expected, ...shape }: StageOptions = {}) => {
    const { defer, cleanUp } = cleanUps()
    let rig: Rig | undefined
    context.onTestFinished(async () => {
      await cleanUp()
      context.expect(roomFailures(rig?.logs ?? [], expected)).toEqual([])
    })
    rig = await start(shape, defer)
    return stageOn(rig, context, defer)
  }
}

/**
 * The same for tests that run one after the other, with room names of their own. They share a cluster, which is mended
 * before each, and given up when one fails.
 */
export function withSharedStage(store: Store, shape: Shape | ((defer: Defer) => Promise<Shape>)) {
  const start = withRigs(store)
  let parts = cleanUps()
  let rig: Rig | undefined
  let isTaken = false

  async function giveUp(expected?: RegExp) {
    const [{ cleanUp }, logs] = [parts, rig?.logs ?? []]
    parts = cleanUps()
    rig = undefined
    await cleanUp()
    expect(roomFailures(logs, expected)).toEqual([])
  }
  afterAll(() => giveUp())

  return async (context: TestContext, { servers, isFirst, isLast, expected }: Turn = {}) => {
    if (isTaken) throw new Error('Tests that share a stage cannot run side by side')
    isTaken = true
    const { defer, cleanUp } = cleanUps()
    context.onTestFinished(async () => {
      isTaken = false
      await cleanUp()
      const hasFailed = context.task.result?.state === 'fail' || roomFailures(rig?.logs ?? []).length > 0
      if (hasFailed || isLast || expected) await giveUp(expected)
    })
    if (isFirst) await giveUp()
    if (rig) await rig.mend(servers)
    else rig = await start(typeof shape === 'function' ? await shape(parts.defer) : shape, parts.defer)
    return stageOn(rig, context, defer)
  }
}

function withRigs(store: Store) {
  let services: Pick<RigOptions, 'aws' | 'postgres'>
  beforeAll(async () => {
    // Each cluster starts its own, and has no time for an install.
    await requireProgram('redis-server')
    const [aws, postgres] = await Promise.all([sharedAws(store), sharedPostgres()])
    services = { aws, postgres }
  }, INSTALL_TIMEOUT_MS)
  return (shape: Shape, defer: Defer) => startRig({ ...services, ...shape }, defer)
}

/** The servers log this for a fault of their own, never for a service's. */
const roomFailures = (logs: LogLine[], expected?: RegExp) =>
  logs.filter((line) => line.msg === 'room failed' && !expected?.test(JSON.stringify(line)))

function stageOn({ servers, cluster, redis, logs, tapRedis }: Rig, context: TestContext, defer: Defer) {
  context.onTestFailed(() => {
    const telling = logs.filter(({ level }) => level !== 'debug').slice(-40)
    console.error(telling.map((line) => JSON.stringify(line)).join('\n'))
  })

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
    redis,
    tapRedis,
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

    /** A real replica of Redis, which can fall behind and then take the primary's place. */
    async addReplica() {
      const feed = await tcpProxy(redis.port)
      defer(() => feed.close())
      const replica = await startRedis({ replicaOf: feed })
      defer(() => replica.stop())
      const offset = async ({ command }: Pick<typeof replica, 'command'>) =>
        Number(/master_repl_offset:(\d+)/.exec(await command('INFO', 'replication'))?.[1])
      return {
        async fallBehind() {
          const written = await offset(redis)
          await until('the replica to catch up', async () => (await offset(replica)) >= written)
          feed.cut()
        },
        async promote() {
          context.expect(await offset(replica), 'it missed writes').toBeLessThan(await offset(redis))
          await redis.stop()
          await replica.command('REPLICAOF', 'NO', 'ONE')
          for (const server of servers) server.lines.redis.retarget(replica.port)
        },
      }
    },
  }
}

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
