import { tcpTap, until } from '@symphony/testkit'
import { test } from 'vitest'
import * as Y from 'yjs'
import { metric } from '../testing/http.ts'
import { isPublished } from './testing/redis-tap.ts'
import { CONVERGE, erase, textOf, withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { tapsRedis: true })

test('P2: a published deletion is lost, nobody edits again, and the room converges', async (context) => {
  const { servers, enter, tapRedis } = await stageCluster(context, { servers: 2 })
  const [a, b] = servers
  let losing = false
  let lost = 0
  tapRedis(b, (message) => !(losing && isPublished(message) && ++lost))
  const [ada, bo] = [await enter(a, 'deletion'), await enter(b, 'deletion')]
  await write(ada, 'kept, gone')
  await context.expect.poll(textOf(bo)).toBe('kept, gone')

  losing = true
  await erase(ada, 6)
  await context.expect.poll(textOf(bo), CONVERGE).toBe('kept')
  context.expect(lost).toBeGreaterThan(0)
})

test('P2: an edit that reaches only the snapshot reaches the other holders', async (context) => {
  const { servers, join } = await stageCluster(context)
  const [ada, bo, cy] = await Promise.all(servers.map((server) => join(server, 'snapshot')))
  await write(ada, 'kept, gone')
  servers[0].lines.redis.cut()
  await erase(ada, 6)
  await servers[0].kill()
  await context.expect.poll(() => [bo, cy].map((user) => user.text.toString()), CONVERGE).toEqual(['kept', 'kept'])
})

test('P1: an append that a failover drops before its echo arrives is made again', async (context) => {
  const { servers, redis, enter, tapRedis, addReplica, enterFromStores } = await stageCluster(context, { servers: 2 })
  const [a, b] = servers
  let isAppended = false
  // The append and its reply pass. Its echo does not, nor any later request, which could find the entry.
  tapRedis(a, (message, direction) => {
    if (direction === 'reply') return !(isPublished(message) && message.includes(', dropped'))
    if (isAppended) return false
    isAppended = message.includes(', dropped')
    return true
  })
  const ada = await enter(a, 'echo')
  await write(ada, 'stored')
  const replica = await addReplica()
  await replica.fallBehind()
  // So that only the journal can take the edit.
  a.lines.s3.cut()
  ada.text.insert(6, ', dropped')
  await context.expect.poll(() => redis.command('XRANGE', 'symphony:{echo}:journal', '-', '+')).toContain(', dropped')
  await ada.sync()
  context.expect(ada.savedCount).toBe(1)

  await replica.promote()
  a.lines.s3.restore()
  await ada.saved()
  await a.kill()
  context.expect((await enterFromStores(b, 'echo')).text.toString()).toBe('stored, dropped')
})

test("P1: a resent edit that came with a dead peer's state is not saved until it is stored", async (context) => {
  const { expect } = context
  const { servers, cluster, join, enter, listed, enterFromStores, defer } = await stageCluster(context)
  const [a, b, c] = servers
  const ada = await join(a, 'plan')
  await write(ada, 'stored')
  await listed('plan')
  for (const line of [a.lines.redis, a.lines.s3]) line.stall()
  // It can store nothing. It must be able to read S3, or it would let nobody in.
  let refusesWrites = true
  let hasRefusedPlan = false
  const readOnly = await tcpTap(cluster.routes.s3.port, (chunk) => {
    if (!(refusesWrites && chunk.toString('latin1', 0, 4) === 'PUT ')) return true
    hasRefusedPlan ||= chunk.includes('/plan.snapshot')
    // This drops the connection, so the write fails at once.
    b.lines.s3.retarget(readOnly.port)
    return false
  })
  defer(() => readOnly.close())
  b.lines.s3.retarget(readOnly.port)
  b.lines.redis.cut()
  const failures = () => metric(b, 'symphony_checkpoint_failures_total')
  const earlierFailures = await failures()
  ada.text.insert(6, ', in flight')
  await ada.sync()

  const again = await enter(b, 'plan')
  expect(again.text.toString()).toBe('stored, in flight')
  again.send({ type: 'update', update: Y.encodeStateAsUpdate(ada.doc) })
  await a.kill()
  await until('a write to be refused', () => hasRefusedPlan)
  await expect.poll(failures).toBeGreaterThan(earlierFailures)
  await again.sync()
  expect(again.savedCount).toBe(0)

  b.lines.redis.restore()
  refusesWrites = false
  await again.saved()
  await b.kill()
  expect((await enterFromStores(c, 'plan')).text.toString()).toBe('stored, in flight')
})
