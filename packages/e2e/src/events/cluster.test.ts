import { readBucket, tcpTap } from '@symphony/testkit'
import { type TestContext, test } from 'vitest'
import { backendOf } from '../cluster/testing/backend.ts'
import { type Stage, type StagedServer, withStages, write } from '../cluster/testing/stage.ts'
import { updateWith } from '../testing/updates.ts'
import { roomsIn, webhookReceiver } from './testing/receivers.ts'

const stageCluster = withStages('moto')
/** A dead server's lease, and a round of taking over. */
const TAKEOVER = { timeout: 60_000, interval: 250 }

async function start(context: TestContext, servers: number, isUp: boolean) {
  const receiver = await webhookReceiver({ isUp })
  context.onTestFinished(receiver.close)
  const stage = await stageCluster(context, { servers, env: receiver.env })
  const keys = async () => Object.keys(await readBucket(stage.cluster.routes.s3, stage.cluster.name))
  return { ...stage, ...backendOf(stage.cluster), receiver, keys }
}

/** Lets the server's next write of a snapshot reach S3, and loses the answer. Resolves when it has. */
async function loseNextAnswer({ cluster, defer }: Stage, server: StagedServer) {
  let state: 'waiting' | 'sent' | 'lost' = 'waiting'
  let onLost = () => {}
  const lost = new Promise<void>((resolve) => (onLost = resolve))
  const tap = await tcpTap(cluster.routes.s3.port, (chunk, direction) => {
    const head = chunk.toString('latin1', 0, 2000)
    if (state === 'waiting' && /^PUT \/[^/]+\/snapshots\//.test(head)) state = 'sent'
    if (state !== 'sent' || direction !== 'reply' || !/^HTTP\/1.1 200.*etag/is.test(head)) return true
    state = 'lost'
    onLost()
    return false
  })
  defer(() => tap.close())
  server.lines.s3.retarget(tap.port)
  return { lost }
}

test.concurrent("a dead server's events are sent by another, after a Redis flush too", async (context) => {
  const { servers, redis, receiver, ask, join } = await start(context, 2, false)
  const [a] = servers
  await ask(a, 'PUT', '/rooms/gone', updateWith('text'))
  await ask(a, 'DELETE', '/rooms/gone')
  const client = await join(a, 'edited')
  await write(client, 'text')
  client.close()
  await context.expect.poll(() => roomsIn(receiver.refused, 'room.updated')).toContain('edited')
  await a.kill()
  await redis.command('FLUSHALL')
  receiver.isUp = true
  const arrived = () => ['room.updated', 'room.deleted'].map((type) => roomsIn(receiver.events, type))
  await context.expect.poll(arrived, TAKEOVER).toEqual([context.expect.arrayContaining(['edited']), ['gone']])
})

test.concurrent('a checkpoint whose answer is lost is followed by its event', async (context) => {
  const stage = await start(context, 1, true)
  const { lost } = await loseNextAnswer(stage, stage.servers[0])
  const client = await stage.join(stage.servers[0], 'room')
  await write(client, 'text')
  client.close()
  await lost
  await context.expect.poll(() => roomsIn(stage.receiver.events, 'room.updated'), TAKEOVER).toEqual(['room'])
})

test.concurrent('P6: a server that is killed just after a tombstone leaves no version, with no second request', async (context) => {
  const stage = await start(context, 2, true)
  const { servers, ask, call, keys, redis, receiver, join } = stage
  const [a] = servers
  await ask(a, 'PUT', '/rooms/plan', updateWith('OLD snapshot'))
  await ask(a, 'POST', '/rooms/plan/versions', { name: 'Draft' })
  await write(await join(a, 'plan'), 'OLD journal')
  const { lost } = await loseNextAnswer(stage, a)
  const deleting = call(a, 'DELETE', '/rooms/plan').catch(() => 'no answer')
  await lost
  await a.kill()
  const versions = async () => (await keys()).filter((key) => key.endsWith('.version'))
  context.expect([await deleting, await versions()]).toEqual(['no answer', [context.expect.any(String)]])

  await context.expect.poll(() => roomsIn(receiver.events, 'room.deleted'), TAKEOVER).toEqual(['plan'])
  await context.expect.poll(versions, { interval: 250 }).toEqual([])
  await context.expect.poll(() => redis.command('XRANGE', 'symphony:{plan}:journal', '-', '+')).not.toContain('OLD')
  const listed = () => stage.cluster.postgres.query('SELECT deleted FROM symphony_rooms', stage.cluster.name)
  await context.expect.poll(listed, { interval: 200 }).toBe('t')
})
