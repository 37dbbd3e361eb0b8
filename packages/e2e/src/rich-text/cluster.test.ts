import { test } from 'vitest'
import { withStages } from '../cluster/testing/stage.ts'
import { raceToReplace, read, write } from './testing/requests.ts'

const stageCluster = withStages('minio')

test('with routing, one of the writers that race over two servers wins', async (context) => {
  const { servers } = await stageCluster(context, { servers: 2, routing: true })
  await raceToReplace(servers, 'raced')
})

test('with two holders, one of the writers that race wins, and without Redis none does', async (context) => {
  const { expect } = context
  const { servers } = await stageCluster(context, { servers: 2 })
  await raceToReplace(servers, 'raced')

  const [cutOff, other] = servers
  const before = await read(other, 'raced')
  cutOff.lines.redis.cut()
  expect((await write(cutOff, 'PUT', 'raced', 'Unchecked', { ifMatch: before.etag })).status).toBe(503)
  expect(await read(other, 'raced')).toEqual(before)
})
