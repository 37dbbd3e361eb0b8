import { POSTGRES_PASSWORD, startPostgres } from '@symphony/testkit'
import { test } from 'vitest'
import { updateWith } from '../testing/updates.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { erase, textOf, withSharedStage, write } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', async (defer) => {
  const postgres = await startPostgres()
  defer(() => postgres.stop())
  return { ...WITH_TOKENS, postgres }
})

test('any server answers for any room', async (context) => {
  const { expect } = context
  const { servers, cluster, join } = await stageCluster(context, { isFirst: true })
  const [a, b] = servers
  const { token, ask } = backendOf(cluster)
  /** A room that only the first server holds. */
  async function held(room: string) {
    const ada = await join(a, room, { token: token('ada') })
    await write(ada, 'first')
    return ada
  }

  const present = await held('presence')
  present.sendPresence({ presence: { cursor: 3 } })
  await present.sync()
  expect((await ask(b, 'GET', '/rooms/presence/presence')).users).toMatchObject([
    { user: 'ada', presence: { cursor: 3 } },
  ])

  const listener = await held('events')
  await ask(b, 'POST', '/rooms/events/events', { kind: 'bell' })
  await expect.poll(() => listener.received('event')).toMatchObject([{ event: { kind: 'bell' } }])

  const writer = await held('writes')
  for (let round = 0; round < 6; round++) {
    await write(writer, String(round))
    expect((await ask(b, 'GET', '/rooms/writes/json')).text).toBe(writer.text.toString())
    const [to, from] = round % 2 ? [a, b] : [b, a]
    await ask(to, 'POST', '/rooms/writes/doc', updateWith('posted', `root ${round}`))
    expect(await ask(from, 'GET', '/rooms/writes/json')).toHaveProperty([`root ${round}`], 'posted')
  }

  const watcher = await held('restore')
  const { id } = await ask(a, 'POST', '/rooms/restore/versions', { name: 'Draft 一' })
  await erase(watcher, 2)
  await write(watcher, 'e, changed')
  const { kept } = await ask(b, 'POST', `/rooms/restore/versions/${id}/restore`)
  await expect.poll(textOf(watcher)).toBe('first')
  expect((await ask(a, 'GET', '/rooms/restore/versions')).versions).toMatchObject([kept, { id, name: 'Draft 一' }])
  expect(await ask(a, 'GET', `/rooms/restore/versions/${kept.id}/json`)).toEqual({ text: 'fire, changed' })

  await join(a, 'only joined', { token: token('ada') })
  const { rooms } = await ask(b, 'GET', '/rooms?source=store')
  expect(rooms).toEqual(['events', 'presence', 'restore', 'writes'].map((id) => ({ id })))
})

test('with Postgres stopped, servers start and editing goes on; then the list catches up', async (context) => {
  const { expect } = context
  const { servers, cluster, join } = await stageCluster(context)
  const { postgres } = cluster
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('ada') }
  const listed = async () => (await ask(b, 'GET', '/rooms?prefix=pg-')).rooms
  const ada = await join(a, 'pg-before', hello)
  await write(ada, 'one')
  await ask(a, 'PUT', '/rooms/pg-doomed', updateWith('soon gone'))
  await expect.poll(listed, { interval: 200 }).toMatchObject([{ id: 'pg-before', connections: 1 }, { id: 'pg-doomed' }])

  // First, or this process too might log the outage.
  await b.kill()
  const earlier = b.logged('service is failing').length
  await postgres.stop()
  await b.restart()
  await write(ada, ', two')
  const bo = await join(b, 'pg-before', hello)
  expect(bo.text.toString()).toBe('one, two')
  await write(await join(b, 'pg-during', hello), 'three')
  await ask(a, 'DELETE', '/rooms/pg-doomed')
  expect((await call(b, 'GET', '/rooms?prefix=pg-')).status).toBe(503)
  expect((await ask(b, 'GET', '/rooms?source=store&prefix=pg-')).rooms).toEqual([
    { id: 'pg-before' },
    { id: 'pg-during' },
  ])

  await postgres.start()
  await expect.poll(listed, { interval: 200 }).toMatchObject([
    { id: 'pg-before', connections: 2 },
    { id: 'pg-during', connections: 1 },
  ])
  expect(b.logged('service is failing').slice(earlier)).toMatchObject([{ service: 'Postgres' }])
  for (const server of servers) expect(server.output()).not.toContain(POSTGRES_PASSWORD)
})
