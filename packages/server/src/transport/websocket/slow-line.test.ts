import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { decodeServerMessage, encodeAwareness, encodeClientMessage } from '@symphony/protocol'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'
import { startServer } from '../../server.ts'

const HEARTBEAT_MS = 200

/** Passes the server's bytes on at 10 kB a tenth of a second. */
async function slowLineTo(port) {
  const line = createServer(async (client) => {
    const server = connect(port, '127.0.0.1')
    for (const socket of [client, server]) socket.on('error', () => {})
    client.pipe(server)
    for await (const chunk of server.iterator()) {
      for (let at = 0; at < chunk.length; at += 10_000) {
        client.write(chunk.subarray(at, at + 10_000))
        await sleep(100)
      }
    }
    client.end()
  })
  await once(line.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void line.close())
  return line.address().port
}

async function serverWithLargeRoom() {
  const dataDir = mkdtempSync(join(tmpdir(), 'symphony-'))
  const server = await startServer({ port: 0, auth: 'off', dataDir, timings: { heartbeatMs: HEARTBEAT_MS } })
  onTestFinished(() => server.close().then(() => rmSync(dataDir, { recursive: true })))
  const api = (method, body) => fetch(`http://127.0.0.1:${server.port}/api/rooms/large`, { method, body })
  const connections = async () => (await (await api('GET')).json()).connections
  const doc = new Y.Doc()
  doc.getText('text').insert(0, 'x'.repeat(400_000))
  await api('PUT', Y.encodeStateAsUpdate(doc))
  return { server, connections }
}

test('a first sync that takes many heartbeats completes on one connection, which is dropped once it falls silent', async () => {
  const { server, connections } = await serverWithLargeRoom()
  const socket = new WebSocket(`ws://127.0.0.1:${await slowLineTo(server.port)}/rooms/large`)
  onTestFinished(() => socket.terminate())
  const received = []
  socket.on('message', (bytes) => received.push(decodeServerMessage(bytes).type))
  await once(socket, 'open')
  socket.send(encodeClientMessage({ type: 'step1', stateVector: Uint8Array.of(0) }))
  await expect.poll(() => received).toContain('step2')
  expect(await connections()).toBe(1)

  // Sooner than the 50 s that the sync was given.
  socket.pause()
  await expect.poll(connections).toBe(0)
})

test('a client that falls silent during a large sync keeps its connection, and not its presence', async () => {
  const { server, connections } = await serverWithLargeRoom()
  const present = async () => (await fetch(`http://127.0.0.1:${server.port}/api/rooms/large/presence`)).text()
  const socket = new WebSocket(`ws://127.0.0.1:${server.port}/rooms/large`)
  onTestFinished(() => socket.terminate())
  await once(socket, 'open')
  const show = (clock) => {
    const update = encodeAwareness([{ clientId: 7, clock, state: Buffer.from('{"presence":{"at":"desk"}}') }])
    socket.send(encodeClientMessage({ type: 'awareness', update }))
  }
  show(1)
  await expect.poll(present).toContain('desk')

  socket.pause()
  socket.send(encodeClientMessage({ type: 'step1', stateVector: Uint8Array.of(0) }))
  await expect.poll(present).not.toContain('desk')
  expect(await connections()).toBe(1)

  socket.resume()
  show(2)
  await expect.poll(present).toContain('desk')
})
