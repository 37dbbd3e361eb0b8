import { setTimeout as sleep } from 'node:timers/promises'
import { test } from 'vitest'
import { nowSeconds } from '../testing/tokens.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { isPublished } from './testing/redis-tap.ts'
import { withSharedStage, withStages, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { ...WITH_TOKENS, tapsRedis: true })
const stageOwnCluster = withStages('minio')

test('P5: once a revocation is answered, no server takes an edit, not even one that hears nothing from Redis', async (context) => {
  const { expect } = context
  const { servers, cluster, join, tapRedis } = await stageCluster(context, { isFirst: true })
  const [a, b] = servers
  const { token, ask } = backendOf(cluster)
  await ask(a, 'PUT', '/rooms/sheet')
  tapRedis(b, (message) => !(isPublished(message) && message.includes(':revocations')))
  for (const target of [{ user: 'ada' }, { room: 'sh*' }, { user: 'ada', room: '*' }]) {
    const clients = await Promise.all(servers.map((server) => join(server, 'sheet', { token: token('ada') })))
    // The answer comes when the second ends, so this leaves a server the least time to find it by itself.
    await sleep(1000 - ((Date.now() + 100) % 1000))
    await ask(a, 'POST', '/revocations', target)
    for (const client of clients) client.text.insert(0, 'late')
    for (const client of clients) expect((await client.closed).code).toBe(4403)
    for (const server of servers) expect(await ask(server, 'GET', '/rooms/sheet/json')).toEqual({})
  }
  expect(a.logged('a server has not confirmed a revocation')).toEqual([])
})

test('P5: without DynamoDB a revocation is refused with 503, and those known still hold', async (context) => {
  const { expect } = context
  const { servers, cluster, join, knock } = await stageCluster(context)
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const [ada, bo, cy] = ['ada', 'bo', 'cy'].map((user) => ({ token: token(user) }))
  await ask(b, 'POST', '/revocations', { user: 'ada' })
  const cyInBoard = await join(b, 'board', cy)

  b.lines.dynamodb.cut()
  expect(await call(b, 'POST', '/revocations', { user: 'bo' })).toMatchObject({
    status: 503,
    body: { code: 'unavailable' },
  })
  expect((await (await knock(b, 'board', ada)).closed).code).toBe(4403)
  await write(await join(b, 'board', bo), 'not revoked')

  // Redis alone brings this one.
  await ask(a, 'POST', '/revocations', { user: 'cy' })
  expect((await cyInBoard.closed).code).toBe(4403)
})

test('P5: a revocation closes the user on another server, covers a token from a fast clock that only that one has seen, and outlives a flush and restarts', async (context) => {
  const { expect } = context
  // The directory goes on naming the killed servers, and a revocation would wait for them.
  const { servers, cluster, redis, join, knock, enter } = await stageCluster(context, { isLast: true })
  const [a, b] = servers
  const { token, ask } = backendOf(cluster)
  const [ada, bo] = [{ token: token('ada') }, { token: token('bo') }]
  const [adaInPlan, boInPlan, boInNotes] = [
    await join(b, 'plan', ada),
    await join(b, 'plan', bo),
    await join(b, 'notes', bo),
  ]

  await ask(a, 'POST', '/revocations', { user: 'ada' })
  expect((await adaInPlan.closed).code).toBe(4403)
  await write(boInPlan, 'still here')

  const fast = () => ({ token: token('flo', { admin: true, iat: nowSeconds() + 50 }) })
  const earlier = fast()
  ;(await join(b, 'plan', earlier)).close()
  await ask(a, 'POST', '/revocations', { user: 'flo' })
  const later = [fast(), { token: token('flo') }]
  for (const server of servers) expect((await (await knock(server, 'plan', earlier)).closed).code).toBe(4403)

  // With no announcement, the other server has to find this one for itself.
  b.lines.redis.cut()
  await ask(a, 'POST', '/revocations', { user: 'bo', room: 'plan' })
  expect((await boInPlan.closed).code).toBe(4403)
  await boInNotes.sync()

  b.lines.redis.restore()
  await redis.command('FLUSHALL')
  await Promise.all(servers.map((server) => server.restart()))
  for (const server of servers) {
    for (const user of [ada, bo, earlier]) expect((await (await knock(server, 'plan', user)).closed).code).toBe(4403)
  }
  await enter(b, 'notes', bo)
  for (const hello of [{ token: token('ada') }, ...later]) await enter(b, 'plan', hello)
})

test('P5: a revocation is answered while a server hangs or is dead, and holds there once it runs', async (context) => {
  const { expect } = context
  const { servers, cluster, join } = await stageOwnCluster(context, { ...WITH_TOKENS, servers: 3 })
  const [a, hung, dead] = servers
  const { token, ask } = backendOf(cluster)
  const ada = await join(hung, 'plan', { token: token('ada') })
  process.kill(hung.pid, 'SIGSTOP')
  await dead.kill()
  await ask(a, 'POST', '/revocations', { user: 'ada' })
  await expect.poll(() => a.logged('a server has not confirmed a revocation').length).toBe(2)
  process.kill(hung.pid, 'SIGCONT')
  expect((await ada.closed).code).toBe(4403)
})
