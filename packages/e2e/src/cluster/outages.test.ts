import { describe, test, vi } from 'vitest'
import { metric } from '../testing/http.ts'
import { upgradeStatus } from '../testing/stock-client.ts'
import { erase, withStages, write } from './testing/stage.ts'

vi.setConfig({ maxConcurrency: 2 })
const stageCluster = withStages()

describe.concurrent('while a service is down', () => {
  test.for(['s3', 'redis'] as const)('P3: a room opens from a peer without %s', async (service, context) => {
    const { servers, join, enter, listed } = await stageCluster(context, { servers: 2 })
    const [a, b] = servers
    const ada = await join(a, 'plan')
    await write(ada, 'kept, gone')
    await erase(ada, 6)
    await listed('plan')
    for (const { lines } of servers) lines[service].cut()

    const bo = await enter(b, 'plan')
    context.expect(bo.text.toString()).toBe('kept')
    context.expect(await metric(b, 'symphony_room_loads_total{source="peer"}')).toBe(1)
    await write(bo, ', saved')
  })

  test('P3: a room opens from S3 and the journal without DynamoDB, and is refused without both', async (context) => {
    const { expect } = context
    const { servers, join, knock, enterFromStores } = await stageCluster(context, { servers: 2 })
    const [a, b] = servers
    const first = await join(a, 'plan')
    await write(first, 'in the snapshot, gone')
    first.close()
    await expect.poll(() => a.logged('room checkpointed')).toHaveLength(1)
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
    const { servers, join, knock, enter, listed, redis } = await stageCluster(context, { servers: 2 })
    const [a, b] = servers
    await write(await join(a, 'plan'), 'only in memory')
    await listed('plan')
    process.kill(a.pid, 'SIGSTOP')
    await redis.command('FLUSHALL')
    await context.expect((await knock(b, 'plan')).sync()).rejects.toThrow('Closed with 1013')

    process.kill(a.pid, 'SIGCONT')
    context.expect((await enter(b, 'plan')).text.toString()).toBe('only in memory')
  })

  test.for([
    ['Redis', 'redis'],
    ['S3', 's3'],
    ['DynamoDB', 'dynamodb'],
  ] as const)('the outage of %s is logged once, and so is its end', async ([name, service], context) => {
    const { expect } = context
    const { servers, join } = await stageCluster(context, { servers: 1 })
    const [server] = servers
    const logged = (message: string) => server.logged(message).filter((line) => line.service === name)
    let rooms = 0
    /** Opening a room calls every service. */
    const openRoom = () => join(server, `room-${rooms++}`).catch(() => null)
    const ada = await join(server, 'plan')

    server.lines[service].cut()
    for (let round = 0; round < 4; round++) await Promise.all([write(ada, 'x'), openRoom(), openRoom()])
    server.lines[service].restore()

    const recoveries = () => openRoom().then(() => logged('service has recovered'))
    await expect.poll(recoveries, { interval: 500 }).toHaveLength(1)
    expect(logged('service is failing')).toHaveLength(1)
  })
})
