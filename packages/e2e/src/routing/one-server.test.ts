import { randomBytes } from 'node:crypto'
import { request } from 'node:http'
import { describe, expect, type TestContext, test, vi } from 'vitest'
import * as Y from 'yjs'
import { backendOf } from '../cluster/testing/backend.ts'
import { CONVERGE, textOf, withSharedStage, withStages, write } from '../cluster/testing/stage.ts'
import { nowSeconds } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { holding, metrics, sdkUser, stockUser } from './testing/users.ts'

vi.setConfig({ maxConcurrency: 2 })
const stageCluster = withStages('minio')
const ROUTED = { routing: true }

describe.concurrent('a room has one server', () => {
  test('the one that a lone user reached, whatever kinds of client reach whichever servers, and when they race', async (context) => {
    const { expect } = context
    const stage = await stageCluster(context, ROUTED)
    const { servers, join } = stage
    const [a, b, c] = servers
    for (const [index, server] of servers.entries()) for (const kind of 'xy') await join(server, `${kind}${index}`)
    expect(await metrics(servers, 'symphony_rooms')).toEqual([2, 2, 2])
    expect(await metrics(servers, 'symphony_links')).toEqual([0, 0, 0])

    const ada = await join(a, 'plan')
    await stage.listed('plan')
    const bo = await sdkUser(stage, b, 'plan')
    const cy = await sdkUser(stage, c, 'plan', { transport: 'http' })
    const di = await stockUser(stage, b, 'plan')
    const ed = await join(c, 'plan')
    const { ask } = backendOf(stage.cluster)

    const all = [ada, bo, cy, di, ed]
    for (const [index, { text }] of all.entries()) text.insert(0, `${index}`)
    await ask(c, 'POST', '/rooms/plan/doc', updateWith('5'))
    const sorted = ({ text }) => [...text.toString()].sort().join('')
    await expect.poll(() => all.map(sorted)).toEqual(Array(5).fill('012345'))
    await Promise.all([bo.room.saved(), cy.room.saved(), ed.saved()])
    expect(sorted(await ask(b, 'GET', '/rooms/plan/json'))).toBe('012345')

    ed.sendPresence({ name: 'Ed' })
    ed.broadcast('hello')
    di.awareness.setLocalState({ name: 'Di' })
    await expect.poll(() => [...ada.presence.values()].flatMap(({ name }) => name ?? []).sort()).toEqual(['Di', 'Ed'])
    await expect.poll(() => ada.received('event').map(({ event }) => event)).toEqual(['hello'])
    expect(di.awareness.getStates().get(ed.doc.clientID)).toEqual({ name: 'Ed' })
    ed.close()
    await expect.poll(() => di.awareness.getStates().has(ed.doc.clientID)).toBe(false)

    // Each still has its two lone users.
    expect(await metrics(servers, 'symphony_rooms')).toEqual([3, 2, 2])
    expect(await metrics(servers, 'symphony_connections')).toEqual([3, 4, 3])
    expect(await metrics(servers, 'symphony_routed_connections')).toEqual([3, 0, 0])
    expect(await metrics(servers, 'symphony_links')).toEqual([2, 1, 1])

    for (let room = 0; room < 10; room++) await Promise.all(servers.map((server) => join(server, `race${room}`)))
    expect((await metrics(servers, 'symphony_rooms')).reduce((sum, count) => sum + count)).toBe(7 + 10)
  })

  test('again, soon after two came to hold it', async (context) => {
    const { expect } = context
    const stage = await stageCluster(context, { ...ROUTED, servers: 2 })
    const [a, b] = stage.servers
    const ada = await sdkUser(stage, a, 'plan')
    const al = await stockUser(stage, a, 'plan')
    b.lines.dynamodb.cut()
    await stage.redis.command('DEL', 'symphony:{plan}:server')
    const [bo, di] = [await sdkUser(stage, b, 'plan'), await stockUser(stage, b, 'plan')]
    expect(await metrics([a, b], 'symphony_rooms')).toEqual([1, 1])
    for (const [user, name] of [
      [di, 'Di'],
      [al, 'Al'],
    ] as const)
      user.awareness.setLocalState({ name })
    const users = [ada, al, bo, di]
    let typed = 0
    const typing = setInterval(() => users[typed++ % users.length].text.insert(0, 'x'), 50)
    stage.defer(() => clearInterval(typing))

    const routed = async () => (await metrics([a, b], 'symphony_routed_connections')).sort()
    await expect.poll(routed, { timeout: 30_000, interval: 250 }).toEqual([0, 2])
    clearInterval(typing)
    await expect.poll(() => users.map(({ text }) => text.length), CONVERGE).toEqual(Array(4).fill(typed))
    const names = ({ awareness }) => [...awareness.getStates().values()].flatMap(({ name }) => name ?? []).sort()
    await expect.poll(() => [names(al), names(di)], CONVERGE).toEqual(Array(2).fill(['Al', 'Di']))
    expect([ada.sockets, bo.sockets, al.closes, di.closes]).toEqual([1, 1, 0, 0])
  })

  test('and a new server takes its share of the rooms that are in use', async (context) => {
    const { expect } = context
    const stage = await stageCluster(context, { ...ROUTED, servers: 2 })
    const [old, added] = stage.servers
    // A server gives a room away once it has 50 clients more than another, and these come to 56.
    const names = ['room-a', 'room-b', 'room-c', 'room-d']
    const seven = (server, name) => Promise.all(Array.from({ length: 7 }, () => stockUser(stage, server, name)))
    const rooms = []
    for (const name of names) rooms.push(await seven(old, name))
    // Or a slow answer from Redis would let the new server open a room too.
    for (const name of names) await stage.listed(name)
    let typed = 0
    const typing = setInterval(() => {
      for (const users of rooms) users[typed % users.length].text.insert(0, 'x')
      typed++
    }, 200)
    stage.defer(() => clearInterval(typing))
    for (const [at, name] of names.entries()) rooms[at].push(...(await seven(added, name)))
    // A declined offer is made again after 30 s.
    const held = () => metrics([old, added], 'symphony_rooms')
    await expect.poll(held, { timeout: 200_000, interval: 250 }).toEqual([3, 1])
    clearInterval(typing)
    await expect.poll(() => [...new Set(rooms.flat().map(({ text }) => text.length))], CONVERGE).toEqual([typed])
    expect(rooms.flat().filter(({ closes }) => closes > 0).length).toBe(0)
  })

  test('unless that is full, and then the one that was reached opens it too', async (context) => {
    const { expect } = context
    const { servers, join } = await stageCluster(context, { ...ROUTED, env: { SYMPHONY_MAX_ROOM_CONNECTIONS: '2' } })
    const [a, b, c] = servers
    const users = [await join(a, 'plan'), await join(b, 'plan'), await join(b, 'plan'), await join(c, 'plan')]
    await write(users[0], 'for all')
    await expect.poll(() => users.map((user) => textOf(user)()), CONVERGE).toEqual(Array(4).fill('for all'))
    expect((await metrics(servers, 'symphony_rooms')).slice(0, 2)).toEqual([1, 1])
  })

  test('unless that takes no links, as one of the first release does not', async (context) => {
    const { expect } = context
    const envOf = (index) => (index === 0 ? { SYMPHONY_ROUTING: 'false' } : {})
    const { servers, join, listed, cluster } = await stageCluster(context, { ...ROUTED, envOf })
    const [old, b, c] = servers
    const ada = await join(old, 'plan')
    await write(ada, 'old ')
    await listed('plan')
    const [bo, cy] = [await join(b, 'plan'), await join(c, 'plan')]
    await write(cy, 'and new')
    await expect.poll(() => [ada, bo].map((user) => textOf(user)())).toEqual(['old and new', 'old and new'])
    expect(await backendOf(cluster).ask(c, 'GET', '/rooms/plan/json')).toEqual({ text: 'old and new' })
    expect(await metrics(servers, 'symphony_rooms')).toEqual([1, 1, 0])
  })
})

describe('through another server', () => {
  const env = { SYMPHONY_AUTH: 'on', SYMPHONY_MAX_UNSENT_BYTES: '1MiB', SYMPHONY_MAX_DOCUMENT_BYTES: '4MiB' }
  const sharedStage = withSharedStage('minio', { ...ROUTED, servers: 2, env })

  /** Ada has reached the first server, which is the room's from then on. */
  async function withAda(context: TestContext, room: string, turn = {}) {
    const stage = await sharedStage(context, turn)
    const backend = backendOf(stage.cluster)
    const [a, b] = stage.servers
    const ada = await stage.join(a, room, { token: backend.token('ada') })
    // By its first word, since the directory's JSON may escape what is not ASCII.
    await stage.listed(room.split(' ')[0])
    return { ...backend, ...stage, stage, a, b, ada }
  }

  test('P5: a grant is what the token gave, is renewed, expires and is revoked', async (context) => {
    const { b, ada, join, knock, token, ask } = await withAda(context, 'plan')
    const writes = { rooms: { plan: 'write' } }
    expect((await (await knock(b, 'plan', { token: token('eve', { rooms: {} }) })).closed).code).toBe(4403)

    const reader = await join(b, 'plan', { token: token('ro', { rooms: { plan: 'read' }, info: { name: 'Ro' } }) })
    reader.text.insert(0, 'not allowed')
    reader.sendPresence({ symphony: { user: 'ada' } })
    await expect
      .poll(() => ada.presence.get(reader.doc.clientID)?.symphony)
      .toEqual({ user: 'ro', info: { name: 'Ro' }, access: 'read' })
    expect(reader.received('notice')).toMatchObject([{ code: 'read_only' }])

    const exp = nowSeconds() + 6
    const renews = await join(b, 'plan', { token: token('bo', { ...writes, exp }) })
    renews.send({ type: 'token', token: token('bo', writes) })
    const expires = await join(b, 'plan', { token: token('cy', { ...writes, exp: exp + 1 }) })
    expect((await expires.closed).code).toBe(4501)
    await write(renews, 'renewed')

    await ask(b, 'POST', '/revocations', { user: 'bo' })
    renews.text.insert(0, 'too late ')
    expect((await renews.closed).code).toBe(4403)
    expect(await ask(b, 'GET', '/rooms/plan/json')).toEqual({ text: 'renewed' })
    await ask(b, 'DELETE', '/rooms/plan')
    expect((await reader.closed).code).toBe(4410)
    expect((await (await knock(b, 'plan', { token: token('di') })).closed).code).toBe(4410)
  })

  test('P4: large documents cross both ways, and a reader that takes nothing is dropped alone', async (context) => {
    const { stage, a, b, ada, join, token } = await withAda(context, 'large')
    const hello = { token: token('reader') }
    const bytesOf = ({ doc }, key) => Buffer.from(doc.getMap('blobs').get(key) ?? [])
    const bo = await join(b, 'large', hello)
    const first = new Uint8Array(randomBytes(3 << 20))
    bo.doc.getMap('blobs').set('first', first)
    await bo.saved()
    const late = await Promise.all([
      join(b, 'large', hello),
      sdkUser(stage, b, 'large', hello).then(({ room }) => room),
      stockUser(stage, b, `large?token=${hello.token}`).then(({ provider }) => provider),
    ])
    for (const user of late) expect(bytesOf(user, 'first').equals(first)).toBe(true)
    expect(Math.max(...late[0].received('part').map(({ bytes }) => bytes.length))).toBe(64 << 10)

    const stalled = await join(b, 'large', hello)
    stalled.socket.pause()
    const routed = async () => (await metrics([a], 'symphony_routed_connections'))[0]
    await expect.poll(routed).toBe(5)
    for (let round = 0; (await routed()) === 5; round++) {
      const next = new Uint8Array(randomBytes(256 << 10))
      expect(round).toBeLessThan(400)
      ada.doc.getMap('blobs').set('next', next)
      await expect.poll(() => [bo, ...late].every((user) => bytesOf(user, 'next').equals(next))).toBe(true)
    }
    stalled.socket.resume()
    expect((await stalled.closed).code).toBe(1013)
    await write(bo, 'still here')
    expect(await routed()).toBe(4)
  })

  test('a flood of edits waits its turn, and none is lost', async (context) => {
    const { b, ada, join, token } = await withAda(context, 'flood')
    const bo = await join(b, 'flood', { token: token('flooder') })
    for (let key = 0; key < 2000; key++) bo.doc.getMap('items').set(`${key}`, 'x'.repeat(100))
    bo.socket.close()
    await expect.poll(() => ada.doc.getMap('items').size, { timeout: 60_000 }).toBe(2000)
  })

  test('the API answers as it would have, whatever the body', async (context) => {
    const name = 'a/b ü?%'
    const path = `/rooms/${encodeURIComponent(name)}`
    const { a, b, ada, token, call } = await withAda(context, name)
    const headers = { authorization: `Bearer ${token('backend', { admin: true })}` }

    const large = 'x'.repeat(1 << 20)
    expect((await call(b, 'POST', `${path}/doc`, updateWith(large))).status).toBe(204)
    await expect.poll(() => ada.text.length).toBe(large.length)
    const [direct, forwarded] = await Promise.all(
      [a, b].map(({ httpUrl }) => fetch(`${httpUrl}/api${path}/doc`, { headers })),
    )
    const named = (response) => [...response.headers].filter(([header]) => header !== 'date')
    expect(named(forwarded)).toEqual(named(direct))
    const copy = new Y.Doc()
    Y.applyUpdate(copy, new Uint8Array(await forwarded.arrayBuffer()))
    expect(copy.getText('text').length).toBe(large.length)
    expect((await call(b, 'POST', `${path}/doc`, Uint8Array.of(9, 9, 9))).body.code).toBe('malformed')

    /** Sends the body only once it is invited to. */
    const askFirst = (body, length = body.length) =>
      new Promise((resolve, reject) => {
        const more = { expect: '100-continue', 'content-type': 'application/octet-stream', 'content-length': length }
        const asking = request(`${b.httpUrl}/api${path}/doc`, { method: 'POST', headers: { ...headers, ...more } })
        asking.on('continue', () => asking.end(body)).on('error', reject)
        asking.on('response', (response) => resolve(response.resume().statusCode))
      })
    expect(await askFirst(updateWith('y'))).toBe(204)
    expect(await askFirst(Buffer.alloc(0), 9 << 20)).toBe(413)
    expect(holding([a, b], name)).toEqual([1, 0])
  })

  test("the API works while the room's server cannot reach S3", async (context) => {
    // A server remembers an outage.
    const { a, b, ada, call } = await withAda(context, 'stranded', { isLast: true })
    await write(ada, 'kept')
    a.lines.s3.cut()
    const keep = async () => (await call(b, 'POST', '/rooms/stranded/versions', { name: 'one' })).status
    expect([await keep(), await keep()]).toEqual([503, 201])
  })
})
