import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join as joinPath } from 'node:path'
import { subdocRoomName } from '@symphony/protocol'
import { type ServerOptions, type StoreRequest, startServer } from '@symphony/server'
import { tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import * as Y from 'yjs'
import { withStages, write } from '../cluster/testing/stage.ts'
import { webhookReceiver } from '../events/testing/receivers.ts'
import { appendText, join, testServer } from '../testing/harness.ts'
import { updateWith } from '../testing/updates.ts'

const stageCluster = withStages('minio')
/** A dead server's lease, and a round of taking over. */
const TAKEOVER = { timeout: 90_000, interval: 250 }

function textOf(update: Uint8Array) {
  const doc = new Y.Doc()
  Y.applyUpdate(doc, update)
  return doc.getText('text').toString()
}

/** A server whose hook keeps each state's text, once `before` has let it. */
async function storing(before: (request: StoreRequest) => unknown = () => {}, options: ServerOptions = {}) {
  const calls: { room: string; text: string }[] = []
  async function store(request: StoreRequest) {
    await before(request)
    const { update, ...target } = request
    calls.push({ ...target, text: textOf(new Uint8Array(update.buffer)) })
  }
  const dataDir = options.dataDir ?? tempDir()
  const server = await startServer({ auth: 'off', port: 0, drainSeconds: 0, ...options, dataDir, hooks: { store } })
  onTestFinished(() => server.close())
  const api = async (method: string, room: string, body?: Uint8Array) => {
    const headers = { 'content-type': 'application/octet-stream' }
    const response = await fetch(`http://127.0.0.1:${server.port}/api/rooms/${room}`, {
      method,
      headers,
      body,
    } as never)
    expect(response.ok).toBe(true)
  }
  const owed = async () => {
    const metrics = await (await fetch(`http://127.0.0.1:${server.internalPort}/metrics`)).text()
    return Number(/symphony_outbox_depth\{destination="store"\} (\d+)/.exec(metrics)?.[1])
  }
  const last = (room: string) => calls.findLast((call) => call.room === room)?.text
  return { ...server, dataDir, calls, api, owed, last }
}

/** A module whose hook adds a line to a file for each call, and throws while the database is down. */
function fileDatabase() {
  const folder = tempDir()
  const [hooks, rows, state] = ['hooks.mjs', 'rows', 'state'].map((name) => joinPath(folder, name)) as [
    string,
    string,
    string,
  ]
  writeFileSync(state, 'down')
  writeFileSync(
    hooks,
    `import { appendFileSync, readFileSync } from 'node:fs'
    import * as Y from '${import.meta.resolve('yjs')}?copy'
    export default {
      store({ room, update }) {
        if (readFileSync(${JSON.stringify(state)}, 'utf8') !== 'up') throw new Error('the database is down')
        const doc = new Y.Doc()
        Y.applyUpdate(doc, update)
        appendFileSync(${JSON.stringify(rows)}, room + '=' + doc.getText('text') + '\\n')
      },
    }`,
  )
  const lines = () => (existsSync(rows) ? readFileSync(rows, 'utf8').split('\n').slice(0, -1) : [])
  return {
    env: { SYMPHONY_HOOKS: hooks },
    start: () => writeFileSync(state, 'up'),
    rows: () => Object.fromEntries(lines().map((line) => line.split('='))),
  }
}

test("it gets the whole state of a room, whatever events are sent, and never an empty one or a subdocument's", async () => {
  const server = await storing(undefined, { eventTypes: [] })
  await server.api('PUT', 'empty')
  await server.api('PUT', 'page', updateWith('one'))
  await expect.poll(() => server.last('page')).toBe('one')
  await appendText(server, 'page', ' two')
  await expect.poll(() => server.last('page')).toBe('one two')
  await appendText(server, subdocRoomName('book', 'chapter/1'), 'once')
  await appendText(server, subdocRoomName('page', 'chapter/1'), 'once')
  await server.close()
  expect(new Set(server.calls.map(({ room, text }) => `${room}=${text}`))).toEqual(
    new Set(['page=one', 'page=one two']),
  )
})

test('a room whose call hangs or throws holds up no other room and no webhook, and then gets its newest state', async () => {
  const receiver = await webhookReceiver()
  onTestFinished(receiver.close)
  const webhook = { url: receiver.env.SYMPHONY_WEBHOOK_URL, secret: receiver.env.SYMPHONY_WEBHOOK_SECRET }
  const refused: string[] = []
  let isMended = false
  const server = await storing(
    ({ room, update }) => {
      if (room.startsWith('hangs')) return new Promise(() => {})
      if (room === 'healthy' || isMended) return
      refused.push(textOf(update))
      throw new Error('a constraint failed')
    },
    { webhook, eventTypes: ['*'] },
  )
  for (let count = 0; count < 20; count++) await server.api('PUT', `hangs-${count}`, updateWith('text'))
  await server.api('PUT', 'deleted', updateWith('gone'))
  await server.api('DELETE', 'deleted')
  await appendText(server, 'throws', 'old')
  await appendText(server, 'healthy', 'fine')
  await expect.poll(() => server.last('healthy')).toBe('fine')
  await expect
    .poll(() => receiver.events.some(({ type, room }) => type === 'room.updated' && room === 'throws'))
    .toBe(true)
  await appendText(server, 'throws', ' new')
  await expect.poll(() => refused).toContain('old new')
  isMended = true
  await expect.poll(server.owed, TAKEOVER).toBe(20)
  expect(new Set(server.calls.map(({ room, text }) => `${room}=${text}`))).toEqual(
    new Set(['healthy=fine', 'throws=old new']),
  )
})

test('at a stop, the last state is delivered, or is kept for the next start', async () => {
  const first = await storing(({ room }) => room === 'kept' && new Promise(() => {}))
  for (const room of ['delivered', 'kept']) await write(await join(first, room), 'last words')
  await first.close()
  expect(first.calls).toEqual([{ room: 'delivered', text: 'last words' }])
  const second = await storing(undefined, { dataDir: first.dataDir })
  await expect.poll(() => second.last('kept')).toBe('last words')
})

test('with SYMPHONY_HOOKS, what a killed server owed or had only journalled follows its restart', async () => {
  const database = fileDatabase()
  const server = await testServer({ env: database.env })
  await appendText(server, 'owed', 'one')
  await expect.poll(server.output).toContain('the database is down')
  await write(await join(server, 'journalled'), 'two')
  await server.kill()
  database.start()
  await server.restart()
  await expect.poll(database.rows, TAKEOVER).toEqual({ owed: 'one', journalled: 'two' })
  expect(server.output()).not.toContain('Yjs was already imported')
})

test.concurrent.for([true, false])(
  'in a cluster with routing %s, a dead server is taken over',
  async (routing, context) => {
    const database = fileDatabase()
    const { servers, join } = await stageCluster(context, { servers: 2, routing, env: database.env })
    const [a, b] = servers
    const alone = await join(a, 'alone')
    await write(alone, 'a')
    alone.close()
    const [first, second] = [await join(a, 'shared'), await join(b, 'shared')]
    await write(first, 'a')
    await context.expect.poll(() => second.text.toString()).toBe('a')
    await write(second, 'b')
    for (const client of [first, second]) client.close()
    await context.expect.poll(() => a.logged('a hook failed').map(({ room }) => room)).toContain('alone')
    await a.kill()
    database.start()
    await context.expect.poll(database.rows, TAKEOVER).toEqual({ alone: 'a', shared: 'ab' })
  },
)
