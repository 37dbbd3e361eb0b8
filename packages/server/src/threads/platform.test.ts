import { Worker } from 'node:worker_threads'
import { decodeServerMessage, encodeClientMessage, pack, SUBPROTOCOL } from '@symphony/protocol'
import { tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import { WebSocket } from 'ws'
import { MiB } from '../limits.ts'
import { startServer } from '../server.ts'
import { board } from '../testing/boards.ts'
import { typed } from '../testing/documents.ts'
import { nodePlatform } from './platform.ts'

/** Gives the reason why a worker with this heap and this much time ends over building the updates. */
const endOf = (build, heapBytes, cpuMs) =>
  new Promise((exited, replied) =>
    nodePlatform().startWorker(heapBytes, { replied, exited }).post({ task: 'encode', args: [], id: 1, build }, cpuMs),
  )

test('P4: work that does not end is cut off', async () => {
  // Each item is a rival of all those before it for one place, which takes Yjs minutes.
  const rivals = Array.from({ length: 100_000 }, (_, client) => pack([1, 1, client, 0, 4, 1, 'text', 'x', 0]))
  expect(await endOf(rivals, 1024 * MiB, 200)).toBe('it is past its limit on processor time')
})

test('P4: a worker that runs out of memory ends alone', async () => {
  expect(await endOf([board(20_000)], 32 * MiB, 60_000)).toMatch(/memory/)
})

test('P4: ending workers just as their code turns hot does not abort the process', async () => {
  const request = { task: 'encode', args: [], id: 1, build: [board(800)] }
  const useOnce = () =>
    new Promise((exited) => {
      const worker = nodePlatform().startWorker(200 * MiB, { replied: () => worker.stop(), exited })
      worker.post(request, 60_000)
    })
  for (let round = 0; round < 12; round++)
    expect(await Promise.all([useOnce(), useOnce(), useOnce()])).toEqual([null, null, null])
})

test('P1: killing a worker in the middle of an edit loses no saved edit, and closes no other room', async () => {
  const dataDir = tempDir()
  let server = await startServer({ port: 0, auth: 'off', dataDir })
  onTestFinished(() => server.close())
  const json = async (room) => (await fetch(`http://127.0.0.1:${server.port}/api/rooms/${room}/json`)).json()
  async function enter(room) {
    const socket = new WebSocket(`${server.url}/rooms/${room}`, SUBPROTOCOL)
    const client = { sent: 0, saved: 0, closed: null }
    onTestFinished(() => socket.terminate())
    socket.on('close', (code) => Object.assign(client, { closed: code }))
    socket.on('message', (bytes) => Object.assign(client, { saved: decodeServerMessage(bytes).count ?? client.saved }))
    await new Promise((resolve) => socket.once('open', resolve))
    socket.send(encodeClientMessage({ type: 'hello', token: null, clientId: 1, generation: null, initial: null }))
    /** Tells whether it was saved. */
    client.edit = async (update) => {
      socket.send(encodeClientMessage({ type: 'update', update }))
      client.sent++
      await expect.poll(() => client.closed !== null || client.saved === client.sent, { timeout: 30_000 }).toBe(true)
      return client.closed === null
    }
    return client
  }
  const [a, b, c] = typed('abc', 2)
  const [victim, bystander, large, small] = await Promise.all(['hit', 'hit', 'large', 'small'].map(enter))
  const shapesOfBoth = board(12_000)
  for (const client of [victim, large]) await client.edit(shapesOfBoth)
  for (const client of [victim, large, small]) await client.edit(a)

  const post = Worker.prototype.postMessage
  const spy = vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (request) {
    post.call(this, request)
    if (request.task !== 'apply') return
    spy.mockRestore()
    setTimeout(() => this.terminate(), 30)
  })
  expect([await victim.edit(board(12_000, 3)), victim.closed]).toEqual([false, 1013])
  for (const client of [bystander, large, small])
    expect([await client.edit(b), await client.edit(c)]).toEqual([true, true])

  await server.close()
  server = await startServer({ port: 0, auth: 'off', dataDir })
  const { shapes, text } = await json('hit')
  expect([Object.keys(shapes).length, text, (await json('large')).text]).toEqual([12_000, 'abc', 'abc'])
})
