import { fileURLToPath } from 'node:url'
import { SymphonyClient } from '@symphony/client'
import { subdocRoomName } from '@symphony/protocol'
import { INSTALL_TIMEOUT_MS, serve } from '@symphony/testkit'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'
import { backendOf } from '../cluster/testing/backend.ts'
import { providersOf } from '../hocuspocus/testing/providers.ts'
import { join, joinStock, knock, stockCloseCode } from '../testing/harness.ts'
import { testCluster } from '../testing/services.ts'
import { SECRET } from '../testing/tokens.ts'
import { typed, updateWith } from '../testing/updates.ts'

const env = { SYMPHONY_AUTH: 'on', SYMPHONY_HOOKS: fileURLToPath(new URL('testing/rules.js', import.meta.url)) }
const SOON = { timeout: 30_000 }

async function oneServer() {
  const server = await serve({ env: { ...env, SYMPHONY_SECRET: SECRET } })
  return { servers: [server, server], secret: SECRET, stop: () => server.kill() }
}
const cluster = (routing: boolean) => () => testCluster({ servers: 2, env: { ...env, SYMPHONY_ROUTING: `${routing}` } })

describe.each([
  ['on one server', oneServer],
  ['on a cluster', cluster(true)],
  ['on a cluster whose rooms have two holders', cluster(false)],
])('%s', (_, start) => {
  let [world, a, b, backend] = []
  beforeAll(async () => {
    world = await start()
    ;[a, b] = world.servers
    backend = backendOf(world)
  }, INSTALL_TIMEOUT_MS)
  afterAll(() => Promise.all(world.servers.map((server) => server.kill())).then(world.stop))

  const as = (user: string) => ({ token: backend.token(user) })
  const jsonOf = (room: string) => backend.ask(b, 'GET', `/rooms/${room}/json`)

  function enter(server, name: string, user: string, options = {}, enterOptions = {}) {
    const client = new SymphonyClient(server.url, { WebSocket, ...as(user), ...options })
    onTestFinished(() => client.logout())
    const room = client.enter(name, enterOptions)
    const errors = []
    room.subscribe('error', (error) => errors.push([error.code, error.message]))
    return { client, room, errors, text: room.doc.getText('text') }
  }

  test('twenty racing first users get what load gave, once, and their own initial content is not taken', async () => {
    const hello = { ...as('ada'), initial: updateWith('initial') }
    const users = await Promise.all(Array.from({ length: 20 }, (_, at) => join(at % 2 ? a : b, 'page-1', hello)))
    expect(users.map(({ text }) => text.toString())).toEqual(Array(20).fill('loaded'))
    users[0].text.delete(0, 6)
    await users[0].saved()
    expect(await jsonOf('page-1')).toEqual({})
  })

  test('load comes first on every way in, and never for a room that has existed', async () => {
    const { token } = as('ada')
    const polling = enter(b, 'page-polling', 'ada', { transport: 'http' })
    await polling.room.synced()
    const reader = await join(a, 'page-reader', { token: backend.token('bo', { rooms: { '*': 'read' } }) })
    const stock = await joinStock(a, `page-stock?token=${token}`)
    const provider = await providersOf(4).join(b, 'page-hocuspocus', { token })
    const texts = [polling.text, reader.text, stock.doc.getText('text'), provider.text]
    expect(texts.map(String)).toEqual(Array(4).fill('loaded'))

    await backend.ask(a, 'POST', '/rooms/page-edited/doc', updateWith('more', 'note'))
    expect([await jsonOf('page-edited'), await jsonOf('page-read')]).toEqual([
      { text: 'loaded', note: 'more' },
      { text: 'loaded' },
    ])
    const child = await join(a, subdocRoomName('page-book', 'x'), { token })
    child.text.insert(0, 'child')
    await child.saved()
    expect([await jsonOf('page-book'), await jsonOf('page-book/subdocs/x')]).toEqual([
      { text: 'loaded' },
      { text: 'child' },
    ])

    await backend.ask(a, 'DELETE', '/rooms/page-read')
    expect((await backend.call(b, 'GET', '/rooms/page-read/json')).status).toBe(410)
    await backend.ask(b, 'PUT', '/rooms/page-read', updateWith('new'))
    expect(await jsonOf('page-read')).toEqual({ text: 'new' })
    expect((await backend.call(a, 'GET', '/rooms/unknown/json')).status).toBe(404)
  })

  test('a load that throws, hangs or gives garbage yields no blank room, and costs no other', async () => {
    const hanging = await knock(a, 'hanging', as('ada'))
    const garbage = await knock(a, 'garbage', as('ada'))
    const { room, text } = enter(a, 'flaky', 'ada')
    await room.synced()
    expect(text.toString()).toBe('loaded')
    const refusal = { code: 1013, reason: 'the load hook failed: try again' }
    expect(await Promise.all([hanging.closed, garbage.closed])).toEqual([refusal, refusal])
    expect([...hanging.received('welcome'), ...garbage.received('welcome')]).toEqual([])
    expect((await backend.call(b, 'POST', '/rooms/garbage/doc', updateWith('x'))).status).toBe(503)
  })

  test.each(['quick', 'slow'])('an edit that a %s validate refuses reaches nobody, on every way in', async (name) => {
    const { token } = as('bo')
    const watcher = await join(a, name, as('ada'))
    watcher.text.insert(0, 'fine')
    await watcher.saved()

    for (const transport of ['websocket', 'http']) {
      const { client, room, text, errors } = enter(b, name, 'bo', { transport })
      await room.synced()
      text.insert(0, 'taboo ')
      await expect(room.saved()).rejects.toMatchObject({ code: 'edit_rejected' })
      expect([room.saveStatus, errors]).toEqual(['rejected', [['edit_rejected', 'The edit was refused: not from bo']]])
      const [copy] = await client.getSetAsideCopies(name)
      expect([copy.reason, copy.doc.getText('text').toString()]).toEqual(['edit_rejected', 'taboo fine'])
      const afresh = client.enter(name)
      await afresh.synced()
      expect(afresh.doc.getText('text').toString()).toBe('fine')
    }
    expect(await stockCloseCode(b, `${name}?token=${token}`, updateWith('taboo'))).toBe(4422)
    const provider = await providersOf(4).join(b, name, { token })
    provider.type('taboo')
    await expect.poll(() => provider.seen.denials[0], SOON).toContain('not from bo')
    const child = await join(b, subdocRoomName(name, 'x'), { token })
    child.text.insert(0, 'taboo')
    expect(await child.closed).toEqual({ code: 4422, reason: 'not from bo in x' })
    const creator = await knock(b, `${name}-new`, { token, initial: updateWith('taboo') })
    expect((await creator.closed).code).toBe(4422)
    for (const [method, path] of [
      ['POST', `${name}/doc`],
      ['PUT', `${name}-new`],
    ]) {
      const { body } = await backend.call(b, method, `/rooms/${path}`, updateWith('taboo'))
      expect(body).toMatchObject({ status: 422, code: 'edit_rejected', detail: 'not from backend' })
    }

    expect([(await watcher.sync()).text.toString(), await jsonOf(name)]).toEqual(['fine', { text: 'fine' }])
    expect((await backend.call(a, 'GET', `/rooms/${name}-new`)).status).toBe(404)
  })

  test("validate sees overwrites and deletions in an offline client's first sync, and a restore", async () => {
    const owner = await join(a, 'titled', as('owner'))
    await backend.ask(a, 'POST', '/rooms/titled/doc', updateWith('body'))
    const { id } = await backend.ask(a, 'POST', '/rooms/titled/versions', { name: 'Untitled' })
    owner.doc.getMap('title').set('en', 'Plan')
    await owner.saved()
    for (const [edit, reason] of [
      [(title) => title.set('en', 'Mine'), 'set title.en Mine'],
      [(title) => title.delete('en'), 'delete title.en Plan'],
    ]) {
      const { room, text, errors } = enter(b, 'titled', 'bo')
      await room.synced()
      await expect.poll(() => room.doc.getMap('title').size, SOON).toBe(1)
      room.disconnect()
      text.insert(0, 'allowed ')
      edit(room.doc.getMap('title'))
      room.connect()
      await expect.poll(() => errors, SOON).toEqual([['edit_rejected', `The edit was refused: ${reason}`]])
    }
    const restore = (token: string) =>
      fetch(`${b.httpUrl}/api/rooms/titled/versions/${id}/restore`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
      })
    const historian = backend.token('bo', { rooms: { '*': 'write' }, can: { '*': ['history'] } })
    expect([(await restore(historian)).status, await jsonOf('titled')]).toEqual([
      422,
      { text: 'body', title: { en: 'Plan' } },
    ])
    expect([(await restore(backend.token('app', { admin: true }))).status, await jsonOf('titled')]).toEqual([
      200,
      { text: 'body' },
    ])
  })

  test('a restore that is refused changes no subdocument, and keeps no version', async () => {
    await backend.ask(a, 'POST', '/rooms/bound/doc', updateWith('body'))
    const { id } = await backend.ask(a, 'POST', '/rooms/bound/versions', { name: 'Untitled' })
    await backend.ask(a, 'POST', '/rooms/bound/subdocs/x/doc', updateWith('later'))
    const token = backend.token('bo', { rooms: { '*': 'write' }, can: { '*': ['history'] } })
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` } }
    for (const titled of ['bound', 'bound/subdocs/y']) {
      await backend.ask(a, 'POST', `/rooms/${titled}/doc`, updateWith('Plan', 'title'))
      expect((await fetch(`${b.httpUrl}/api/rooms/bound/versions/${id}/restore`, request)).status).toBe(422)
      expect(await jsonOf('bound/subdocs/x')).toEqual({ text: 'later' })
      expect((await backend.ask(a, 'GET', '/rooms/bound/versions')).versions).toHaveLength(1)
      const owner = await join(a, 'bound', as('owner'))
      owner.doc.getText('title').delete(0, 4)
      await owner.saved()
    }
  })

  test("a stock client that comes back with a refused edit is not validated again, and its user's other copies work", async () => {
    const path = `stubborn?token=${as('bo').token}`
    const provider = await joinStock(a, path)
    const reasons = []
    provider.on('connection-close', (event) => event && reasons.push([event.code, event.reason]))
    provider.doc.getText('text').insert(0, 'counted')
    await expect.poll(() => reasons.length, SOON).toBe(1)
    provider.connect()
    await expect.poll(() => reasons, SOON).toEqual([reasons[0], [4422, reasons[0][1]]])
    ;(await joinStock(a, path)).doc.getText('text').insert(0, 'fine')
    await expect.poll(() => jsonOf('stubborn'), SOON).toEqual({ text: 'fine' })
  })

  test("an update that had to wait is validated as its sender's, and is not saved before that", async () => {
    for (const word of ['fine', 'taboo']) {
      const [first, second] = typed('one ', word)
      const [ada, bo] = [await join(a, `waiting-${word}`, as('ada')), await join(b, `waiting-${word}`, as('bo'))]
      bo.send({ type: 'update', update: second })
      bo.doc.getText('note').insert(0, 'aside')
      await expect.poll(() => ada.doc.getText('note').toString(), SOON).toBe('aside')
      ada.send({ type: 'update', update: updateWith('saved', 'mark') })
      await ada.saved()
      expect((await bo.sync()).savedCount).toBe(0)
      ada.send({ type: 'update', update: first })
      await ada.saved()
      if (word === 'fine') await bo.saved()
      else expect(await bo.closed).toEqual({ code: 4422, reason: 'not from bo' })
      expect((await jsonOf(`waiting-${word}`)).text).toBe(word === 'fine' ? 'one fine' : 'one ')
    }
  })

  test('a validate that throws, hangs or is unclear refuses for now, and costs no other room', async () => {
    const stuck = await Promise.all(['hangs', 'unclear'].map((word) => join(a, word, as('ada'))))
    stuck[0].text.insert(0, 'hangs')
    stuck[1].text.insert(0, 'unclear')
    const { room, text, errors } = enter(b, 'retried', 'bo')
    await room.synced()
    text.insert(0, 'throws once')
    await room.saved()
    expect([errors, await jsonOf('retried')]).toEqual([[], { text: 'throws once' }])
    for (const client of stuck)
      expect(await client.closed).toEqual({ code: 1013, reason: 'the validate hook failed: try again' })
    expect((await join(b, 'hangs', as('bo'))).text.toString()).toBe('')
  })

  test('a large edit is validated in a worker', async () => {
    const doc = new Y.Doc()
    // These weigh twice what the main thread takes.
    doc.transact(() => {
      for (let at = 0; at < 4500; at++) doc.getMap('shapes').set(`${at}`, new Y.Map([['x', at]]))
    })
    await backend.ask(a, 'POST', '/rooms/board/doc', Y.encodeStateAsUpdate(doc))
    const before = Y.encodeStateVector(doc)
    doc.getMap('shapes').get('7').set('x', 'taboo')
    expect((await backend.call(a, 'POST', '/rooms/board/doc', Y.encodeStateAsUpdate(doc, before))).status).toBe(422)
    expect((await jsonOf('board')).shapes[7]).toEqual({ x: 7 })
  })
})
