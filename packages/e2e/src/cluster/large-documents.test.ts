import { test } from 'vitest'
import { board } from '../../../server/src/testing/boards.ts'
import { updateWith } from '../testing/updates.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { withStages, write } from './testing/stage.ts'

const stageCluster = withStages('minio')
/** A board of so many takes 36 MB when it is built, which earns it a worker of its own. */
const SHAPES = 10_500

test('P4: when a server stops, another with a small heap takes over its boards', async (context) => {
  const env = { ...WITH_TOKENS.env, NODE_OPTIONS: '--max-old-space-size=120', SYMPHONY_MAX_MEMORY: '512MiB' }
  const { servers, cluster, knock, enter } = await stageCluster(context, { servers: 2, env })
  const hello = { token: backendOf(cluster).token('ada') }
  const [rooms, state] = [['a', 'b', 'c', 'd'], board(SHAPES)]
  for (const [at, room] of rooms.entries()) {
    const author = await knock(servers[at % 2], room, hello)
    for (const update of [state, updateWith('before ')]) author.send({ type: 'update', update })
    await author.saved()
  }
  await servers[0].stop()
  for (const room of rooms) {
    const client = await enter(servers[1], room, hello)
    await write(client, 'after')
    context.expect([client.text.toString(), client.doc.getMap('shapes').size]).toEqual(['before after', SHAPES])
  }
})

test('P1: a compaction through one server keeps what another saved, and closes its clients', async (context) => {
  const { servers, cluster, join, enter } = await stageCluster(context, WITH_TOKENS)
  const [a, b] = servers
  const { token, ask } = backendOf(cluster)
  const hello = { token: token('ada') }
  const writer = await join(b, 'plan', hello)
  await write(writer, 'kept')
  await ask(b, 'POST', '/rooms/plan/versions', { name: 'Draft' })
  context.expect(await ask(a, 'POST', '/rooms/plan/compact')).toMatchObject({ generation: 1 })
  context.expect(await writer.closed).toEqual({ code: 4410, reason: 'the room was compacted' })

  await write(await enter(b, 'plan', hello), ' and more')
  context.expect((await enter(a, 'plan', hello)).text.toString()).toBe('kept and more')
  context.expect((await ask(a, 'GET', '/rooms/plan/versions')).versions).toHaveLength(1)
})
