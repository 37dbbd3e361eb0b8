// On MinIO, whose conditional writes hold when they race.
import { test } from 'vitest'
import { typed } from '../testing/updates.ts'
import { type StagedServer, textOf, withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { servers: 3 })

test('P2: twenty creators racing over three servers leave one initial content', async (context) => {
  const { expect } = context
  const { servers, join } = await stageCluster(context)
  for (let round = 0; round < 5; round++) {
    const creators = await Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        join(servers[index % 3] as StagedServer, `race-${round}`, { initial: typed(`<${index}>`)[0] }),
      ),
    )
    const latecomers = await Promise.all(servers.map((server) => join(server, `race-${round}`)))
    const texts = new Set([...creators, ...latecomers].map((client) => client.text.toString()))
    expect([...texts]).toEqual([expect.stringMatching(/^<\d+>$/)])
  }
})

test('P1: when two servers checkpoint one room, the snapshot holds the edits of both', async (context) => {
  const { servers, join, redis, enterFromStores } = await stageCluster(context)
  const [a, b, c] = servers
  const [ada, bo] = [await join(a, 'room'), await join(b, 'room')]
  // Without Redis, each edit is saved by a checkpoint, and neither server hears of the other's.
  for (const server of [a, b]) server.lines.redis.cut()
  for (const [left, right] of ['ab', 'cd', 'ef']) await Promise.all([write(ada, left), write(bo, right)])
  await Promise.all([a.kill(), b.kill()])
  await redis.command('FLUSHALL')

  const text = textOf(await enterFromStores(c, 'room'))
  context.expect([...text()].sort().join('')).toBe('abcdef')
})
