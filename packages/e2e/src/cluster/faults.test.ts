import { setTimeout as sleep } from 'node:timers/promises'
import { type RedisClusterService, startRedisCluster } from '@symphony/testkit'
import { describe, type TestContext, test } from 'vitest'
import { CONVERGE, type Stage, type StagedServer, withSharedStage } from './testing/stage.ts'
import { Traffic } from './testing/traffic.ts'

/** Three servers for the traffic, and a fourth that stays out of it, to show in the end what the stores hold. */
const WITH_WITNESS = { servers: 4, envOf: (index: number) => (index === 3 ? { SYMPHONY_ROUTING: 'false' } : {}) }
/** The suites run side by side, and the tests of each take turns with its cluster. */
const IN_TURN = { concurrent: false }

let scenarios = 0

async function underTraffic(context: TestContext, stage: Stage, roomPrefix = `${++scenarios}-`) {
  const [a, b, c] = stage.servers
  const witness = stage.servers[3] as StagedServer
  const servers = [a, b, c]
  const traffic = new Traffic(stage, servers, roomPrefix)
  await traffic.flows()

  const expectAgreement = () => context.expect.poll(() => traffic.faults(), CONVERGE).toEqual([])

  async function expectStored() {
    await traffic.saved()
    const copies = await Promise.all(
      traffic.rooms.map(async (room) => [room, await stage.enterFromStores(witness, room)] as const),
    )
    await context.expect.poll(() => copies.flatMap(([room, copy]) => traffic.losses(room, copy)), CONVERGE).toEqual([])
  }

  return { stage, a, b, c, servers, traffic, expectAgreement, expectStored }
}

const MODES = [
  { mode: 'one server for each room', routing: true },
  { mode: 'several holders', routing: false },
]

describe.concurrent.each(MODES)(
  'P1, P2: with $mode, no saved edit is lost, and all agree within 10 s, after',
  ({ routing }) => {
    const stageCluster = withSharedStage('minio', { ...WITH_WITNESS, routing })
    const begin = async (context: TestContext) => underTraffic(context, await stageCluster(context))

    test('one server is stopped for 10 s', IN_TURN, async (context) => {
      const { a, b, c, traffic, expectAgreement, expectStored } = await begin(context)
      process.kill(a.pid, 'SIGSTOP')
      await sleep(10_000) // The fault itself.
      await traffic.flows([b, c])
      traffic.endWithDeletions()
      process.kill(a.pid, 'SIGCONT')
      await expectAgreement()
      await expectStored()
    })

    test('all servers are killed', IN_TURN, async (context) => {
      const { servers, traffic, expectAgreement, expectStored } = await begin(context)
      await Promise.all(servers.map((server) => server.restart()))
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await Promise.all(servers.map((server) => server.restart()))
      await expectAgreement()
      await expectStored()
    })

    test('one server is killed', IN_TURN, async (context) => {
      const { a, b, c, traffic, expectAgreement, expectStored } = await begin(context)
      await a.kill()
      await traffic.flows([b, c])
      await a.restart()
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await b.restart()
      await expectAgreement()
      await expectStored()
    })

    test.for(['cut', 'stall'] as const)("one server's line to Redis fails (%s)", IN_TURN, async (fault, context) => {
      const { a, traffic, expectAgreement, expectStored } = await begin(context)
      a.lines.redis[fault]()
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      a.lines.redis.restore()
      await expectAgreement()
      await expectStored()
    })

    test('Redis restarts empty', IN_TURN, async (context) => {
      const { stage, traffic, expectAgreement, expectStored } = await begin(context)
      await stage.redis.stop()
      await traffic.flows()
      await stage.redis.start()
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await expectAgreement()
      // Once more, with no later edit to show the servers what happened.
      await stage.redis.stop()
      await stage.redis.start()
      await expectStored()
      await expectAgreement()
    })

    test.for(['under traffic', 'after the last edit'])(
      'Redis fails over to a replica that missed the last writes, %s',
      IN_TURN,
      async (when, context) => {
        const { stage, traffic, expectAgreement, expectStored } = await begin(context)
        const replica = await stage.addReplica()
        await replica.fallBehind()
        await traffic.flows()
        if (when === 'under traffic') {
          await replica.promote()
          await traffic.flows()
          traffic.endWithDeletions()
        } else {
          traffic.endWithDeletions()
          await traffic.saved()
          await replica.promote()
        }
        await expectAgreement()
        await expectStored()
      },
    )

    test('S3 and DynamoDB are unreachable', IN_TURN, async (context) => {
      const { a, servers, traffic, expectAgreement, expectStored } = await begin(context)
      for (const { lines } of servers) for (const line of [lines.s3, lines.dynamodb]) line.cut()
      // For one of them, calls hang instead of failing.
      for (const line of [a.lines.s3, a.lines.dynamodb]) line.stall()
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await expectAgreement()
      await Promise.all(servers.map((server) => server.kill()))
      await expectStored()
    })

    test('a rolling restart', IN_TURN, async (context) => {
      const { stage, servers, traffic, expectAgreement, expectStored } = await begin(context)
      for (const server of servers) {
        context.expect(await server.kill('SIGTERM')).toEqual({ code: 0, signal: null })
        await server.restart()
        await traffic.flows()
      }
      traffic.endWithDeletions()
      await expectAgreement()
      // A drain leaves everything in S3.
      for (const exit of await Promise.all(servers.map((s) => s.kill('SIGTERM')))) context.expect(exit.code).toBe(0)
      await stage.redis.command('FLUSHALL')
      await expectStored()
    })
  },
)

describe.concurrent('P1, P2: on a Redis Cluster, no saved edit is lost, and all agree within 10 s, after', () => {
  const journalOf = (room: string) => `symphony:{${room}}:journal`

  let redisCluster: RedisClusterService
  const stageCluster = withSharedStage('minio', async (defer) => {
    redisCluster = await startRedisCluster({ replicas: true })
    defer(redisCluster.stop)
    return { ...WITH_WITNESS, redisCluster }
  })
  const begin = async (context: TestContext) => underTraffic(context, await stageCluster(context))

  test(
    "one server's lines are cut while a slot moves, and then the nodes lose their data",
    IN_TURN,
    async (context) => {
      const { a, traffic, expectAgreement, expectStored } = await begin(context)
      a.lines.redis.cut()
      await (await redisCluster.beginMove(journalOf(traffic.rooms[0]))).finish()
      await traffic.flows()
      a.lines.redis.restore()
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await expectAgreement()
      await redisCluster.command('FLUSHALL')
      await expectStored()
    },
  )

  test("every room's slot moves, with S3 out of reach, and then all servers are killed", IN_TURN, async (context) => {
    const { servers, traffic, expectAgreement, expectStored } = await begin(context)
    // So that only the journal can save an edit, or keep it.
    for (const { lines } of servers) lines.s3.cut()
    const moves = []
    for (const room of traffic.rooms) moves.push(await redisCluster.beginMove(journalOf(room)))
    for (const move of moves) await move.migrate()
    await traffic.flows()
    for (const move of moves) await move.finish()
    await traffic.flows()
    traffic.endWithDeletions()
    await traffic.saved()
    await expectAgreement()
    await Promise.all(servers.map((server) => server.kill()))
    await expectStored()
  })

  test(
    'two primaries fail over to replicas that missed the last writes, under traffic and after it',
    IN_TURN,
    async (context) => {
      // With no slot moved and with these names, the rooms have more than one primary.
      const stage = await stageCluster(context, { isFirst: true, isLast: true })
      const { traffic, expectAgreement, expectStored } = await underTraffic(context, stage, '')
      const owners = await Promise.all(traffic.rooms.map((room) => redisCluster.ownerOf(journalOf(room))))
      const [first, second] = new Set(owners)
      for (const primary of [first, second]) await redisCluster.holdBackReplica(primary)
      await traffic.flows()
      await redisCluster.failOver(first, 'freeze')
      await traffic.flows()
      traffic.endWithDeletions()
      await traffic.saved()
      await redisCluster.failOver(second, 'kill')
      await expectAgreement()
      await expectStored()
    },
  )
})
