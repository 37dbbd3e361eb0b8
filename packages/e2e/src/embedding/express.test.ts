import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { createServer, request } from 'node:http'
import * as https from 'node:https'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { Symphony } from '@symphony/node'
import { decodePollReply, encodePollRequest, PollVerb } from '@symphony/protocol'
import { startServer } from '@symphony/server'
import { awsEnv, symphony as command, loopbackCertificate, tempDir } from '@symphony/testkit'
import express from 'express'
import { pino } from 'pino'
import { expect, test, vi } from 'vitest'
import { WebSocketServer } from 'ws'
import { withStages } from '../cluster/testing/stage.ts'
import { loadtest } from '../loadtest/testing/loadtest.ts'
import { SECRET, sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { enter, expectAllClientsMeet, greedyApp, listening, opened, started } from './testing/apps.ts'

const stageCluster = withStages('minio')
const ADMIN = { authorization: `Bearer ${sign({ admin: true })}`, 'content-type': 'application/octet-stream' }
/** What Java's HttpClient adds to every request without TLS. */
const H2C = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAEAAEAA' }

/** With an `expect` header, it sends the body each time that it is invited to. */
async function ask(url: string, options: https.RequestOptions = {}, body?: string | Uint8Array) {
  const send = url.startsWith('wss') ? https.request : request
  const asking = send(url.replace('ws', 'http'), { agent: false, method: body ? 'POST' : 'GET', ...options })
  let invitations = 0
  asking.on('continue', () => ++invitations && asking.end(body))
  if (!asking.hasHeader('expect')) asking.end(body)
  const [response] = await once(asking, 'response')
  const answer = await text(response)
  asking.destroy()
  return { status: response.statusCode, invitations, ...(answer && JSON.parse(answer)) }
}

const greet = (socket) => socket.on('message', (name) => socket.send(`hello ${name}`))

async function expectGreeting(socket: Awaited<ReturnType<typeof opened>>) {
  socket.send('ada')
  await expect.poll(() => socket.messages.splice(0)).toEqual(['hello ada'])
}

test.each(['before', 'after'])('an app that listens %s keeps its routes and sockets, also past close', async (when) => {
  const server = createServer()
  const setUp = () => {
    server.on('request', greedyApp())
    // It answers 400 at every other path.
    new WebSocketServer({ server, path: '/chat' }).on('connection', greet)
    return listening(server)
  }
  if (when === 'before') await setUp()
  const log = []
  const logger = pino({}, { write: (line) => log.push(JSON.parse(line)) })
  const symphony = await started({ server, logger, path: when === 'before' ? '/sync' : '/sync/' })
  if (when === 'after') await setUp()
  const site = `ws://127.0.0.1:${symphony.port}`
  expect(symphony.url).toBe(`${site}/sync`)
  const { url, path } = log.find(({ msg }) => msg === 'listening')
  expect(url ?? path).toBe(when === 'before' ? symphony.url : '/sync')

  const chat = await opened(`${site}/chat`)
  await expectAllClientsMeet('room', symphony.url)
  await expectGreeting(chat)
  for (const path of ['/', '/api/rooms', '/healthz', '/rooms', '/synchronize', '/x/sync/readyz']) {
    const headers = { 'content-type': 'application/json' }
    expect(await ask(site + path, { headers }, '{"name":"Ada"}')).toMatchObject({ app: path, body: 'Ada' })
  }
  expect(await ask(`${site}/sync/readyz`)).toMatchObject({ status: 'ready' })

  await symphony.close()
  expect(await ask(`${site}/sync/readyz`)).toMatchObject({ app: '/sync/readyz' })
  await expect(opened(`${site}/sync/rooms/room`)).rejects.toThrow('400')
  await expectGreeting(chat)
  expect(server.listenerCount('upgrade')).toBe(1)
  await started({ server, path: '/sync' })
  expect(await ask(`${site}/sync/readyz`)).toMatchObject({ status: 'ready' })
})

test('each side invites a body once, whether or not the app listens for checkContinue', async () => {
  const server = createServer(greedyApp())
  const { url } = await listening(server).then(() => started({ server, path: '/sync' }))
  const asks = { headers: { ...ADMIN, expect: '100-continue' } }
  expect(await ask(`${url}x`, asks, 'text')).toMatchObject({ invitations: 1, body: 'text' })
  expect(await ask(`${url}/api/rooms/a/doc`, asks, updateWith('a'))).toMatchObject({ invitations: 1, status: 204 })
  server.on('checkContinue', (_request, response) => response.writeHead(417).end())
  expect(await ask(`${url}x`, asks, 'text')).toEqual({ invitations: 0, status: 417 })
  expect(await ask(`${url}/api/rooms/a/doc`, asks, updateWith('b'))).toMatchObject({ invitations: 1, status: 204 })
})

test("the app's timeout ends its own silent request, and no poll", async () => {
  const server = createServer(() => {})
  const { url } = await listening(server).then(() => started({ server, path: '/sync' }))
  const room = enter(url, 'room', sign(), 'http')
  let cut = 0
  server.setTimeout(1000, (socket) => {
    if (socket._httpMessage?.req.url.startsWith('/rooms')) cut++
    socket.destroy()
  })
  await expect.poll(() => room.status).toBe('connected')
  for (let count = 0; count < 2; count++) await expect(ask(`${url}x`)).rejects.toThrow('socket hang up')
  expect([cut, server.timeout]).toEqual([0, 1000])
})

test.each([false, true])('an app with no upgrade listener still gets such requests, with TLS %s', async (isTls) => {
  const sockets = new WebSocketServer({ noServer: true })
  const app = express()
    .get('/chat', (request) => sockets.handleUpgrade(request, request.socket, Buffer.alloc(0), greet))
    .use(greedyApp())
  const tls = isTls ? loopbackCertificate() : undefined
  const server = tls ? https.createServer(tls, app) : createServer(app)
  const { url } = await listening(server).then(() => started({ server, path: '/sync' }))
  const site = url.replace('/sync', '')
  const trust = { ca: tls?.cert }
  expect(await ask(`${site}/form`, { ...trust, headers: H2C }, 'text')).toMatchObject({ app: '/form', body: 'text' })
  const headers = { ...H2C, ...ADMIN }
  expect(await ask(`${url}/api/rooms/a/doc`, { ...trust, headers }, updateWith('a'))).toMatchObject({ status: 204 })
  await expectGreeting(await opened(`${site}/chat`, trust))
  await expect(opened(`${site}/other`, trust)).rejects.toThrow('200')
  await opened(`${url}/rooms/room?token=${sign()}`, trust)
})

test('a mounted app keeps its routes under /api and its WebSocket', async () => {
  const sockets = new WebSocketServer({ noServer: true })
  const mount = express()
    .get('/chat', (request) => sockets.handleUpgrade(request, request.socket, Buffer.alloc(0), greet))
    .get('/file', (_request, response) => Readable.from(['{"end":', ' '.repeat(1e6), 'true}']).pipe(response))
    .use('/api', greedyApp())
  const symphony = await started({ port: 0, mount })
  const { url } = symphony
  for (const path of ['/users', '/rooms/a/bookings'])
    expect(await ask(`${url}/api${path}`)).toMatchObject({ app: path })
  expect(await ask(`${url}/api/rooms/a`)).toMatchObject({ status: 401 })
  const headers = { ...H2C, ...ADMIN }
  expect(await ask(`${url}/api/rooms/a/doc`, { headers }, updateWith('a'))).toMatchObject({ status: 204 })
  const asSocket = { headers: { connection: 'upgrade', upgrade: 'websocket' } }
  expect(await ask(`${url}/file`, asSocket)).toMatchObject({ status: 200, end: true })
  const wrong = await ask(`${url}/room`, asSocket)
  expect(wrong).toMatchObject({ status: 404, detail: expect.stringContaining('sockets open at') })
  const chat = await opened(`${url}/chat`)
  await expectGreeting(chat)
  await Promise.all([symphony.close(), once(chat, 'close')])
})

test('the commands take a URL with a path, and two servers share an app', async () => {
  const server = createServer(greedyApp())
  await listening(server)
  const [from, to] = [await started({ server, path: '/old' }), await started({ server, path: '/v2/sync' })]
  await expect(started({ server, path: '/v2' })).rejects.toThrow('path /v2 is taken')
  await new Symphony({ url: from.url, secret: SECRET }).createRoom('page', updateWith('moved'))
  const folder = tempDir()
  for (const args of [
    ['export', folder, '--url', from.url],
    ['import', folder, '--url', `${to.url.replace('ws', 'http')}/`],
  ]) {
    const child = command(args, { SYMPHONY_SECRET: SECRET })
    expect(await child.exited, child.output()).toMatchObject({ code: 0 })
  }
  await from.close()
  expect(await new Symphony({ url: to.url, secret: SECRET }).getJson('page')).toEqual({ text: 'moved' })
  const run = await loadtest({ url: `${to.url}/` }, '--users 2', { SYMPHONY_SECRET: SECRET })
  expect(run.result.failures).toEqual([])
})

test.each([
  [{ server: express(), path: '/sync' }, 'server must be a server of node:http'],
  [{ path: '/sync' }, 'server must be a server of node:http'],
  [{ server: createServer() }, "server needs a path such as '/sync'"],
  ...['sync', '/', '/a/../b', '/sync?x', '/sync\r'].map((path) => [{ server: createServer(), path }, 'needs a path']),
  [{ server: createServer(), path: '/app/rooms/' }, 'cannot start or end with /rooms'],
  [{ server: createServer(), path: '/sync', port: 80 }, 'port cannot go with server'],
  [{ onStoreDocument() {} }, 'onStoreDocument is not an option: use server, path'],
  [{ hooks: { onStore() {} } }, 'onStore is not a hook'],
  [{ limits: { toString: 1 } }, 'toString is not a setting'],
  [{ cluster: { redisURL: '' } }, 'cluster.redisURL is not an option: use redisUrl'],
  [{ webhook: 'http://127.0.0.1' }, 'webhook must be an object, which takes url, secret'],
  [{ amqp: { url: '', queue: '' } }, 'amqp.queue is not an option'],
  [{ redisStream: { url: '', key: '' } }, 'redisStream.key is not an option'],
])('wrong options stop the start, and store nothing: %#', async (options, problem) => {
  const dataDir = tempDir()
  await expect(startServer({ auth: 'off', dataDir, ...options })).rejects.toThrow(problem)
  expect(readdirSync(dataDir)).toEqual([])
})

test.for([true, false])('in a cluster with routing %s, calls and polls pass between apps', async (routing, context) => {
  const { cluster, defer } = await stageCluster(context, { servers: 1, routing })
  for (const [name, value] of Object.entries(awsEnv(cluster.routes))) vi.stubEnv(name, value)
  defer(() => vi.unstubAllEnvs())
  const { name, secret, redis } = cluster
  const [a, b] = await Promise.all(
    ['/sync', '/collab/v1'].map(async (path) => {
      const server = createServer(greedyApp())
      const stores = { redisUrl: `redis://127.0.0.1:${redis.port}`, s3Bucket: name, dynamodbTable: name }
      const symphony = await started({ server, path, secret, cluster: { ...stores, routing } })
      await listening(server)
      return symphony
    }),
  )
  await expectAllClientsMeet('room', a.url, b.url, secret)
  const holds = async ({ internalPort }: { internalPort: number }) =>
    (await (await fetch(`http://127.0.0.1:${internalPort}/metrics`)).text()).includes('\nsymphony_rooms 1\n')
  const holders = async () => Number(await holds(a)) + Number(await holds(b))
  await expect.poll(holders, { timeout: 90_000, interval: 250 }).toBe(routing ? 1 : 2)

  const poll = async ({ url }: { url: string }, verb: number, id = '') => {
    const body = encodePollRequest({ verb, id, position: 0, batch: new Uint8Array() })
    const response = await fetch(`${url.replace('ws', 'http')}/rooms`, { method: 'POST', body })
    return decodePollReply(new Uint8Array(await response.arrayBuffer()))
  }
  const { text: id } = await poll(a, PollVerb.open)
  expect(await poll(b, PollVerb.send, id)).toMatchObject({ code: 0 })
  await a.close()
  await expect.poll(() => poll(b, PollVerb.send, id)).toMatchObject({ code: 1012 })
})
