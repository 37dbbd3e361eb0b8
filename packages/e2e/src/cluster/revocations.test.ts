import { test } from 'vitest'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { withStages, write } from './testing/stage.ts'

const stageCluster = withStages()

test('P5: a revocation on one server closes the user on the other, and outlives a flush and restarts', async (context) => {
  const { expect } = context
  const { servers, cluster, redis, join, knock, enter } = await stageCluster(context, WITH_TOKENS)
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

  // With no announcement, the other server has to find this one for itself.
  b.lines.redis.cut()
  await ask(a, 'POST', '/revocations', { user: 'bo', room: 'plan' })
  expect((await boInPlan.closed).code).toBe(4403)
  await boInNotes.sync()

  b.lines.redis.restore()
  await redis.command('FLUSHALL')
  await Promise.all(servers.map((server) => server.restart()))
  for (const server of servers) {
    for (const user of [ada, bo]) expect((await (await knock(server, 'plan', user)).closed).code).toBe(4403)
  }
  await enter(b, 'notes', bo)
  await enter(b, 'plan', { token: token('ada') })
})

test('P5: without DynamoDB a revocation is refused with 503, and those known still hold', async (context) => {
  const { expect } = context
  const { servers, cluster, join, knock } = await stageCluster(context, WITH_TOKENS)
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const [ada, bo, cy] = ['ada', 'bo', 'cy'].map((user) => ({ token: token(user) }))
  await ask(b, 'POST', '/revocations', { user: 'ada' })
  const cyInPlan = await join(b, 'plan', cy)

  b.lines.dynamodb.cut()
  expect(await call(b, 'POST', '/revocations', { user: 'bo' })).toMatchObject({
    status: 503,
    body: { code: 'unavailable' },
  })
  expect((await (await knock(b, 'plan', ada)).closed).code).toBe(4403)
  await write(await join(b, 'plan', bo), 'not revoked')

  // Redis alone brings this one.
  await ask(a, 'POST', '/revocations', { user: 'cy' })
  expect((await cyInPlan.closed).code).toBe(4403)
})
