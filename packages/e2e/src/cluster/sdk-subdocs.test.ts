import { SymphonyClient } from '@symphony/client'
import { expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { addPage, openPage, pagesOf, textOf } from '../testing/pages.ts'
import { withStages } from './testing/stage.ts'

const stageCluster = withStages('minio')

test("P1: subdocuments' edits arrive when their room's server is killed while they are sent", async (context) => {
  const { servers, defer } = await stageCluster(context, { routing: true })
  const errors = []
  async function join({ url }) {
    const client = new SymphonyClient(url, { WebSocket })
    const room = client.enter('room')
    // A subdocument may have to try more than twice while its room moves.
    room.subscribe('error', ({ code }) => code === 'connection_failed' || errors.push(code))
    defer(() => client.logout())
    await room.synced()
    return room
  }
  const rooms = []
  for (const server of servers) rooms.push(await join(server))
  const holds = (server) => server.logged('room loaded').some(({ room }) => room === 'room')
  await expect.poll(() => servers.some(holds)).toBe(true)
  const holder = servers.findIndex(holds)
  const [ada, bob] = rooms.filter((_, at) => at !== holder)

  const guids = Array.from({ length: 10 }, (_, at) => `page ${at}`)
  const pages = guids.map((guid) => addPage(ada.doc, guid, guid))
  await ada.saved()
  await expect.poll(() => pagesOf(bob.doc).size).toBe(guids.length)
  const bobs = await Promise.all(guids.map((guid) => openPage(bob.doc, guid)))
  const killed = servers[holder].kill()
  for (const page of bobs) page.getText('text').insert(0, 'bob, ')
  await killed
  await bob.saved()

  await expect.poll(() => pages.map(textOf)).toEqual(guids.map((guid) => `bob, ${guid}`))
  expect(errors).toEqual([])
})
