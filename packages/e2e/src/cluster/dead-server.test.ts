import { test } from 'vitest'
import { erase, withStages, write } from './testing/stage.ts'

const stageCluster = withStages('minio')

// One test, since both wait for real leases to run out.
test("P1, P7: a killed server's users vanish within 30 s, idle ones stay, and its journal is swept into a snapshot", async (context) => {
  const { expect } = context
  const { servers, join, redis, enterFromStores } = await stageCluster(context)
  const [a, b, c] = servers
  const [ada, bo, cy] = await Promise.all(servers.map((server) => join(server, 'room')))
  const seenByCy = () => [...cy.presence.values()].map(({ name }) => name).sort()
  bo.sendPresence({ name: 'Bo' })
  await expect.poll(seenByCy).toEqual(['Bo'])
  ada.sendPresence({ name: 'Ada' })
  await expect.poll(seenByCy).toEqual(['Ada', 'Bo'])
  const about = (room: string, lines: ReturnType<typeof a.logged>) => lines.filter((line) => line.room === room)
  const alone = await join(a, 'left')
  await write(alone, 'kept, gone')
  await erase(alone, 6)

  await a.kill()
  expect(about('left', a.logged('room checkpointed'))).toEqual([])
  await expect.poll(seenByCy, { timeout: 30_000 }).not.toContain('Ada')
  expect(seenByCy()).toEqual(['Bo'])

  // The simulation checks how soon.
  const sweeps = () => [b, c].flatMap((server) => about('left', server.logged('room unloaded')))
  await expect.poll(sweeps, { timeout: 50_000, interval: 200 }).not.toEqual([])
  await Promise.all([b.kill(), c.kill()])
  await redis.command('FLUSHALL')
  await c.restart()
  expect((await enterFromStores(c, 'left')).text.toString()).toBe('kept')
})
