// While a service is down.
import { test } from 'vitest'
import { metric } from '../testing/http.ts'
import { upgradeStatus } from '../testing/stock-client.ts'
import { erase, withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { servers: 2 })

test.for(['s3', 'redis'] as const)('P3: a room opens from a peer without %s', async (service, context) => {
  const { servers, join, enter, listed } = await stageCluster(context)
  const [a, b] = servers
  const room = `without-${service}`
  const loadsFromPeers = () => metric(b, 'symphony_room_loads_total{source="peer"}')
  const earlierLoads = await loadsFromPeers()
  const ada = await join(a, room)
  await write(ada, 'kept, gone')
  await erase(ada, 6)
  await listed(room)
  for (const { lines } of servers) lines[service].cut()

  const bo = await enter(b, room)
  context.expect(bo.text.toString()).toBe('kept')
  context.expect(await loadsFromPeers()).toBe(earlierLoads + 1)
  await write(bo, ', saved')
})

test('P3: a room opens from S3 and the journal without DynamoDB, and is refused without both', async (context) => {
  const { expect } = context
  const { servers, join, knock, enterFromStores } = await stageCluster(context)
  const [a, b] = servers
  const first = await join(a, 'plan')
  await write(first, 'in the snapshot, gone')
  first.close()
  await expect.poll(() => a.logged('room checkpointed').filter(({ room }) => room === 'plan')).toHaveLength(1)
  const second = await join(a, 'plan')
  await erase(second, 4)
  await write(second, 'in the journal')

  b.lines.dynamodb.cut()
  b.lines.s3.cut()
  const refused = await knock(b, 'plan')
  await expect(refused.sync()).rejects.toThrow('Closed with 1013')
  expect(refused.received('step2')).toEqual([])
  expect(await upgradeStatus(b.url, 'plan')).toBe(503)

  b.lines.s3.restore()
  expect((await enterFromStores(b, 'plan')).text.toString()).toBe('in the snapshot, in the journal')
})

test('P3: a room is refused while its only holder is silent and Redis has lost its journal', async (context) => {
  const { servers, join, knock, enter, listed, redis } = await stageCluster(context)
  const [a, b] = servers
  await write(await join(a, 'silent'), 'only in memory')
  await listed('silent')
  process.kill(a.pid, 'SIGSTOP')
  await redis.command('FLUSHALL')
  await context.expect((await knock(b, 'silent')).sync()).rejects.toThrow('Closed with 1013')

  process.kill(a.pid, 'SIGCONT')
  context.expect((await enter(b, 'silent')).text.toString()).toBe('only in memory')
})

test.for([
  ['Redis', 'redis'],
  ['S3', 's3'],
  ['DynamoDB', 'dynamodb'],
] as const)('the outage of %s is logged once, and so is its end', async ([name, service], context) => {
  const { expect } = context
  const { servers, join } = await stageCluster(context)
  const [server] = servers
  const logged = (message: string) => server.logged(message).filter((line) => line.service === name)
  let rooms = 0
  /** Opening a room calls every service. */
  const openRoom = () => join(server, `${service}-${rooms++}`).catch(() => null)
  const failures = () => logged('service is failing').length
  const recoveries = () => openRoom().then(() => logged('service has recovered').length)
  await expect.poll(async () => (await recoveries()) - failures(), { interval: 500 }).toBe(0)
  const earlierOutages = failures()
  const ada = await join(server, `${service}-edited`)

  server.lines[service].cut()
  for (let round = 0; round < 4; round++) await Promise.all([write(ada, 'x'), openRoom(), openRoom()])
  server.lines[service].restore()

  await expect.poll(recoveries, { interval: 500 }).toBe(earlierOutages + 1)
  expect(failures()).toBe(earlierOutages + 1)
})
