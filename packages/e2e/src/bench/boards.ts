// What large documents cost a server and its other rooms, for docs/performance.md: `npm run bench:boards`.
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { encodeClientMessage } from '@symphony/protocol'
import { type Served, serve } from '@symphony/testkit'
import WebSocket from 'ws'
import * as Y from 'yjs'
import { board } from '../../../server/src/testing/boards.ts'
import { RawClient, roomUrl } from '../testing/raw-client.ts'
import { updateWith } from '../testing/updates.ts'
import { usageOf } from './usage.ts'

const ENV = { SYMPHONY_MAX_MEMORY: '2GiB' }
const SHAPES_PER_MIB = 8200

/** Bodies are not parsed, so that this process is never what a neighbour waits for. */
async function call({ httpUrl }: Served, method: string, path: string, body?: BodyInit) {
  const response = await fetch(`${httpUrl}/api/rooms/board${path}`, { method, body })
  const bytes = Buffer.from(await response.arrayBuffer())
  if (!response.ok) throw new Error(`${method} ${path}: ${bytes}`)
  return bytes
}

/** Runs `work` while two users of a small room pass edits, and gives their longest wait and the server's peak memory. */
async function watched(server: Served, work: () => Promise<unknown>) {
  const enter = async () => (await RawClient.open(roomUrl(server.url, 'small'))).sync()
  const [writer, reader] = [await enter(), await enter()]
  const worst = { waitMs: 0, peakMiB: 0 }
  let isDone = false
  async function pass() {
    while (!isDone) {
      const sentAt = performance.now()
      const arrived = new Promise((resolve) => reader.doc.once('update', resolve))
      writer.text.insert(0, 'x')
      await arrived
      worst.waitMs = Math.max(worst.waitMs, Math.round(performance.now() - sentAt))
      worst.peakMiB = Math.max(worst.peakMiB, Math.round(usageOf(server.pid).rssMiB))
      await sleep(10)
    }
  }
  const [passing, start] = [pass(), performance.now()]
  await work()
  const tookMs = Math.round(performance.now() - start)
  isDone = true
  await passing
  for (const client of [writer, reader]) client.close()
  return { tookMs, ...worst }
}

async function lifeOf(mib: number) {
  const state = board(Math.round(mib * SHAPES_PER_MIB))
  const server = await serve({ env: ENV })
  let version = ''
  const steps = {
    idle: () => sleep(300),
    put: () => call(server, 'PUT', '', state),
    load: () => call(server, 'GET', '/doc'),
    version: async () => {
      version = `/versions/${JSON.parse(String(await call(server, 'POST', '/versions', '{"name":"a"}'))).id}`
    },
    'version as JSON': () => call(server, 'GET', `${version}/json`),
    'first edit': () => call(server, 'POST', '/doc', updateWith('later')),
    JSON: () => call(server, 'GET', '/json'),
    restore: () => call(server, 'POST', `${version}/restore`),
    compact: () => call(server, 'POST', '/compact'),
  }
  for (const [step, work] of Object.entries(steps)) {
    if (step === 'load') await server.restart()
    console.log(
      JSON.stringify({ mib: Number((state.length / 2 ** 20).toFixed(1)), step, ...(await watched(server, work)) }),
    )
  }
  await server.stop()
}

/** Each socket has a different part of the board, and reads nothing. */
async function unreadSockets(count: number) {
  const shapes = 6 * SHAPES_PER_MIB
  const server = await serve({ env: ENV })
  await call(server, 'PUT', '', board(shapes))
  for (const has of [0.01, 0.9]) {
    await server.restart()
    const sockets: WebSocket[] = []
    const figures = await watched(server, async () => {
      for (let at = 0; at < count; at++) sockets.push(new WebSocket(roomUrl(server.url, 'board')).on('error', () => {}))
      await Promise.all(sockets.map((socket) => once(socket, 'open')))
      for (const [at, socket] of sockets.entries()) {
        const stateVector = Y.encodeStateVector(new Map([[1, Math.floor(has * 7 * shapes) + at]]))
        socket.send(encodeClientMessage({ type: 'step1', stateVector }))
        socket.pause()
      }
      await sleep(10_000)
    })
    console.log(JSON.stringify({ unreadSockets: count, has, ...figures }))
    for (const socket of sockets) socket.terminate()
  }
  await server.stop()
}

for (const mib of [1.4, 14]) await lifeOf(mib)
await unreadSockets(200)
