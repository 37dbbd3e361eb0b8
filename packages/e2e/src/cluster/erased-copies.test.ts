import { until } from '@symphony/testkit'
import { test } from 'vitest'
import * as Y from 'yjs'
import { stockProvider } from '../testing/stock-client.ts'
import { typed, updateWith } from '../testing/updates.ts'
import { backendOf } from './testing/backend.ts'
import { withSharedStage } from './testing/stage.ts'

const stageCluster = withSharedStage('minio', { servers: 2 })

async function staged(context, room: string) {
  const stage = await stageCluster(context)
  const { ask } = backendOf(stage.cluster)
  const [a] = stage.servers

  /** Connects a stock client with these updates. `outcome` is its text once it has synced, or the code that closed it. */
  async function wake({ url }, ...copy: Uint8Array[]) {
    const doc = new Y.Doc()
    for (const update of copy) Y.applyUpdate(doc, update)
    const provider = stockProvider(url, room, doc)
    stage.defer(() => doc.destroy())
    const tab = { doc, text: doc.getText('text'), code: null, outcome: null }
    provider.on('connection-close', (event) => {
      if (event?.code >= 4000) tab.code ??= event.code
    })
    await until('the stock client to sync or be refused', () => provider.synced || tab.code)
    tab.outcome = tab.code ?? tab.text.toString()
    return tab
  }

  const stored = async (server = a) => (await ask(server, 'GET', `/rooms/${room}/json`)).text ?? ''

  /** The copy of a stock client that has added this text, and then sleeps. */
  async function sleeper(server, added = '') {
    const { doc, text } = await wake(server)
    text.insert(text.length, added)
    // Until its first edit arrives, there is no such room, and `stored` throws.
    await context.expect.poll(stored).toBe(text.toString())
    const copy = Y.encodeStateAsUpdate(doc)
    doc.destroy()
    return copy
  }

  async function recreate(content?: Uint8Array) {
    await ask(a, 'DELETE', `/rooms/${room}`)
    await ask(a, 'PUT', `/rooms/${room}`, content)
  }

  return { ...stage, ask, wake, sleeper, stored, recreate }
}

test('P6: a stock client that slept through deletions and compactions is refused by every server', async (context) => {
  const { expect } = context
  const { servers, ask, wake, sleeper, stored, recreate } = await staged(context, 'plan')
  const [a, b] = servers
  const copies = [await sleeper(b, 'OLD writer')]
  await recreate(updateWith('OLD for a reader'))
  copies.push(await sleeper(b))
  await ask(a, 'POST', '/rooms/plan/compact')
  copies.push(await sleeper(a))
  await ask(b, 'DELETE', '/rooms/plan')
  expect((await ask(a, 'GET', '/rooms?source=store&prefix=plan')).rooms).toEqual([])
  await ask(b, 'PUT', '/rooms/plan', updateWith('new'))

  async function expectRefused(text: string) {
    for (const server of servers) {
      for (const copy of copies) expect((await wake(server, copy)).outcome).toBe(4410)
      // As when IndexedDB loads after the socket has synced, whole or only its last edit.
      const offline = new Y.Doc()
      Y.applyUpdate(offline, copies[0])
      offline.getText('text').insert(3, 'OLD offline')
      for (const late of [copies[0], Y.encodeStateAsUpdate(offline, Y.encodeStateVectorFromUpdate(copies[0]))]) {
        const tab = await wake(server)
        expect(tab.outcome).toBe(text)
        tab.doc.emit('update', [late, null, tab.doc, null])
        await expect.poll(() => tab.code).toBe(4410)
      }
      expect(await stored(server)).toBe(text)
    }
  }
  await expectRefused('new')
  await sleeper(a, ' and more')
  await ask(a, 'POST', '/rooms/plan/compact')
  await Promise.all(servers.map((server) => server.restart()))
  await expectRefused('new and more')
})

test('P6: a backend can put erased content back, and no stock client can add to that what stayed erased', async (context) => {
  const { expect } = context
  const { servers, ask, wake, stored, recreate } = await staged(context, 'notes')
  const [a, b] = servers
  const [exported, later, offline] = typed('exported', ', later', ', offline')
  await ask(a, 'PUT', '/rooms/notes', Y.mergeUpdates([exported, later]))

  await recreate(exported)
  expect((await wake(b, exported)).outcome).toBe('exported')
  expect((await wake(b, exported, later)).outcome).toBe(4410)
  expect(await stored()).toBe('exported')

  await recreate()
  await ask(a, 'POST', '/rooms/notes/doc', Y.mergeUpdates([exported, later]))
  await stored(b)
  expect((await wake(b, exported, later, offline)).outcome).toBe('exported, later, offline')
  await expect.poll(stored).toBe('exported, later, offline')
})
