import { SymphonyClient } from '@symphony/client'
import { comments } from '@symphony/client/comments'
import { type Cluster, INSTALL_TIMEOUT_MS } from '@symphony/testkit'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { webhookReceiver } from '../events/testing/receivers.ts'
import { testCluster } from '../testing/services.ts'
import { EVENTS, peopleAt, type Site, shown, threadBehaviour } from './behaviour.ts'

let cluster: Cluster
let site: Site

// Without routing, both servers hold the room and write its comments.
beforeAll(async () => {
  const receiver = await webhookReceiver()
  cluster = await testCluster({ env: { ...receiver.env, ...EVENTS, SYMPHONY_AUTH: 'on', SYMPHONY_ROUTING: 'false' } })
  site = { receiver, secret: cluster.secret, urls: cluster.servers.map(({ url }) => url) }
}, INSTALL_TIMEOUT_MS)
afterAll(async () => {
  await cluster?.stop()
  site?.receiver.close()
})

threadBehaviour(() => site)

test('users of the SDK on two servers each send a comment once, also one that a compaction cuts short', async () => {
  const { room, token, backend } = peopleAt(site)
  await backend.createRoom(room)
  const clients = ['ada', 'bo'].map((user, at) => new SymphonyClient(site.urls[at], { WebSocket, token: token(user) }))
  for (const client of clients) onTestFinished(() => client.logout())
  const rooms = clients.map((client) => client.enter(room))
  const [ada, bo] = rooms.map(comments)
  const bodies = (threads) => threads.flatMap((thread) => thread.comments.map(({ user, body }) => `${user}: ${body}`))
  await ada.create({ id: 'a', body: 'first' })
  await expect.poll(() => bodies(bo.list())).toEqual(['ada: first'])

  for (const body of ['1', '2', '3']) for (const user of [ada, bo]) user.reply('a', { body })
  await backend.compactRoom(room)
  for (const each of rooms) await expect.poll(() => each.status).toBe('closed')
  const again = clients.map((client) => comments(client.enter(room)))
  await Promise.all(again.map((user) => user.reply('a', { body: '4' })))
  const stored = await backend.threads.list(room)
  const expected = ['ada', 'bo'].flatMap((user) => [1, 2, 3, 4].map((body) => `${user}: ${body}`))
  expect(bodies(stored).sort()).toEqual(['ada: first', ...expected].sort())
  for (const user of again) await expect.poll(user.list).toEqual(stored)
})

test('P1: a comment that was answered outlives its server', async () => {
  const { room, as, backend, watch } = peopleAt(site)
  await backend.createRoom(room)
  const thread = await as('ada').create(room, { body: 'Kept' })
  await cluster.servers[0].kill()
  expect(shown(await watch())).toEqual([thread])
})
