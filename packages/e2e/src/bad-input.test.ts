import { once } from 'node:events'
import { connect } from 'node:net'
import { encodeAwareness, encodeClientMessage, SUBPROTOCOL } from '@symphony/protocol'
import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import WebSocket from 'ws'
import { join, joinStock, readText } from './testing/harness.ts'
import { roomUrl } from './testing/raw-client.ts'
import { typed } from './testing/updates.ts'

let server: Served
beforeAll(async () => {
  server = await serve()
})
afterAll(() => server.kill())

/** Does the mischief in a room, and shows that someone who was there all along can still work. */
async function besideBystander(room: string, mischief: () => Promise<void>) {
  const bystander = await join(server, room)
  await mischief()
  bystander.text.insert(0, 'unharmed')
  await bystander.saved()
  expect(await readText(server, room)).toBe('unharmed')
}

const MALFORMED = Object.entries({
  'a text frame': 'hello',
  'an empty message': Uint8Array.of(),
  'a number that never ends': new Uint8Array(16).fill(0xff),
  'an unknown sync step': Uint8Array.of(0, 9, 0),
  'a length beyond the message': Uint8Array.of(0, 2, 100, 1),
  'trailing bytes': Uint8Array.of(0, 2, 2, 0, 0, 42),
  'a truncated state vector': Uint8Array.of(0, 0, 2, 5, 1),
  'truncated presence': Uint8Array.of(1, 2, 1, 7),
})

test.each([
  ...MALFORMED,
  ['an event that is not JSON', encodeClientMessage({ type: 'event', json: Buffer.from('{') })],
])('P4: %s closes only its sender, with a reason', (name, message) =>
  besideBystander(name, async () => {
    const sender = await join(server, name)
    sender.socket.send(message)
    sender.text.insert(0, 'sent after the fault')
    expect(await sender.closed).toEqual({ code: 4400, reason: expect.stringMatching(/\w/) })
  }),
)

test.each(MALFORMED)('P4: %s from a stock client closes only its sender', (name, message) =>
  besideBystander(`stock ${name}`, async () => {
    const provider = await joinStock(server, encodeURIComponent(`stock ${name}`))
    const closed = new Promise((resolve) => provider.on('closed', resolve))
    provider.ws?.send(message)
    expect(await closed).toMatchObject({ code: 4400 })
  }),
)

test('P4: presence that is not JSON closes its sender, and reaches nobody', () =>
  besideBystander('bad presence', async () => {
    const [sender, watcher] = [await join(server, 'bad presence'), await join(server, 'bad presence')]
    const entry = { clientId: sender.doc.clientID, clock: 1, state: Buffer.from('{"cursor":') }
    sender.send({ type: 'awareness', update: encodeAwareness([entry]) })
    expect(await sender.closed).toEqual({ code: 4400, reason: expect.stringContaining('JSON') })
    expect((await watcher.sync()).presence.size).toBe(0)
  }))

test('P4: a symphony.v1 client that edits before its hello is closed', () =>
  besideBystander('no hello', async () => {
    const socket = new WebSocket(roomUrl(server.url, 'no hello'), SUBPROTOCOL)
    await once(socket, 'open')
    socket.send(encodeClientMessage({ type: 'update', update: typed('rude')[0] }))
    expect((await once(socket, 'close'))[0]).toBe(4400)
  }))

test('a message of an unknown type is ignored', async () => {
  const client = await join(server, 'unknown')
  for (const type of [4, 102, 119]) client.socket.send(Uint8Array.of(type, 1, 2, 3))
  client.text.insert(0, 'still here')
  await client.saved()
  expect(await readText(server, 'unknown')).toBe('still here')
})

const upgradeRequest = (room: string) =>
  `GET /rooms/${room} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n` +
  `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}\r\n\r\n`

async function tcp() {
  const socket = connect(server.port, '127.0.0.1')
  await once(socket, 'connect')
  return socket.on('error', () => {})
}

test.each([
  ['reserved-opcode', [0x83, 0x80, 0, 0, 0, 0]],
  ['reserved-bits', [0xf2, 0x80, 0, 0, 0, 0]],
  ['unmasked', [0x82, 0x01, 3]],
  ['stray-continuation', [0x80, 0x80, 0, 0, 0, 0]],
  ['endless', [0x82, 0xff, ...Array(8).fill(0x7f), 0, 0, 0, 0]],
])('P4: an invalid frame (%s) closes only its sender', (room, frame) =>
  besideBystander(room, async () => {
    const socket = await tcp()
    socket.write(upgradeRequest(room))
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 101/)
    socket.resume().write(Uint8Array.from(frame))
    await expect.poll(() => socket.closed).toBe(true)
  }),
)

test('P4: a reset during the upgrade costs nobody else', () =>
  besideBystander('reset', async () => {
    for (let i = 0; i < 20; i++) {
      // An open room, one that has to load, a refusal, and half a request.
      const requests = ['reset', `loading-${i}`, 'bad*name'].map(upgradeRequest)
      for (const request of [...requests, requests[0].slice(0, 50)]) {
        const socket = await tcp()
        await new Promise((resolve) => socket.write(request, resolve))
        socket.resetAndDestroy()
      }
    }
    expect(await readText(server, 'loading-0')).toBe('')
  }))
