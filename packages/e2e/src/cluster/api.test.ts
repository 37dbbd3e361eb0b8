import { POSTGRES_PASSWORD, startPostgres } from '@symphony/testkit'
import { test } from 'vitest'
import { updateWith } from '../testing/updates.ts'
import { backendOf, WITH_TOKENS } from './testing/backend.ts'
import { erase, textOf, withStages, write } from './testing/stage.ts'

const stageCluster = withStages()

test('any server answers for any room', async (context) => {
  const { expect } = context
  const { servers, cluster, join } = await stageCluster(context, WITH_TOKENS)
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
  const postgres = await startPostgres()
  context.onTestFinished(() => postgres.stop())
  const { servers, cluster, join } = await stageCluster(context, { ...WITH_TOKENS, postgres })
  const [a, b] = servers
  const { token, ask, call } = backendOf(cluster)
  const hello = { token: token('ada') }
  const listed = async () => (await ask(b, 'GET', '/rooms')).rooms
  const ada = await join(a, 'before', hello)
  await write(ada, 'one')
  await ask(a, 'PUT', '/rooms/doomed', updateWith('soon gone'))
  await expect.poll(listed, { interval: 200 }).toMatchObject([{ id: 'before', connections: 1 }, { id: 'doomed' }])

  // First, or this process too might log the outage.
  await b.kill()
  await postgres.stop()
  await b.restart()
  await write(ada, ', two')
  const bo = await join(b, 'before', hello)
  expect(bo.text.toString()).toBe('one, two')
  await write(await join(b, 'during', hello), 'three')
  await ask(a, 'DELETE', '/rooms/doomed')
  expect((await call(b, 'GET', '/rooms')).status).toBe(503)
  expect((await ask(b, 'GET', '/rooms?source=store')).rooms).toEqual([{ id: 'before' }, { id: 'during' }])

  await postgres.start()
  await expect.poll(listed, { interval: 200 }).toMatchObject([
    { id: 'before', connections: 2 },
    { id: 'during', connections: 1 },
  ])
  expect(b.logged('service is failing')).toMatchObject([{ service: 'Postgres' }])
  for (const server of servers) expect(server.output()).not.toContain(POSTGRES_PASSWORD)
})
