import { EventEmitter } from 'node:events'
import { MAX_BATCH_BYTES, PollVerb, streamOf } from '@symphony/protocol'
import { expect, test, vi } from 'vitest'
import { Packet } from '../../room/broadcast/packet.ts'
import { PollingConnection } from './connection.ts'

function open(messageBytes = 100) {
  const connection = new PollingConnection({ events: new EventEmitter(), limits: { messageBytes } }, () => {})
  const listener = { receiving() {}, receive: vi.fn(), disconnected: vi.fn() }
  connection.listener = listener
  const ask = (verb, position, batch = new Uint8Array(0)) => {
    const replies = []
    connection.handle({ verb, id: '', position, batch }, (reply) => replies.push(reply))
    return replies
  }
  return { connection, listener, ask, received: () => listener.receive.mock.calls.map(([message]) => [...message]) }
}

test('input that is cut, repeated, overlapping or early arrives once and in order', () => {
  const { ask, received } = open()
  const stream = streamOf([Uint8Array.of(1, 2), Uint8Array.of(3)])
  const send = (from, to) => ask(PollVerb.send, from, stream.subarray(from, to))[0].position
  expect([send(6, 11), send(0, 3), send(0, 3), send(0, 7), send(5, 11), send(0, 3)]).toEqual([0, 3, 3, 7, 11, 11])
  expect(received()).toEqual([[1, 2], [3]])
})

test('P7: a message that is dripped in byte by byte is refused', () => {
  const { connection, ask, received } = open(1000)
  const stream = streamOf([new Uint8Array(900)])
  for (let end = 1; end <= stream.length; end++) ask(PollVerb.send, 0, stream.subarray(0, end))
  expect([connection.closeReply?.code, received()]).toEqual([4400, []])
})

test('P4: a paused connection takes nothing, and holds its answer', () => {
  const { connection, ask, received } = open()
  connection.pause()
  const replies = ask(PollVerb.send, 0, streamOf([Uint8Array.of(1)]))
  expect(replies).toEqual([])
  connection.resume()
  expect([replies[0].position, received()]).toEqual([0, []])
})

test('P7: output counts as unsent until it is acknowledged, and a close comes after it', () => {
  const { connection, ask } = open()
  connection.send([new Packet([new Uint8Array(MAX_BATCH_BYTES)])])
  connection.close(4403, 'revoked')
  const [first] = ask(PollVerb.poll, 0)
  expect([first.code, connection.queuedBytes]).toEqual([0, MAX_BATCH_BYTES + 4])
  expect(ask(PollVerb.poll, 0)).toEqual([first])
  expect(ask(PollVerb.poll, MAX_BATCH_BYTES)).toMatchObject([{ code: 4403, text: 'revoked' }])
  expect(connection.queuedBytes).toBe(4)
})

test('P7: a client that vanishes with a poll waiting is dropped within five beats', async () => {
  const { connection, listener, ask } = open()
  connection.send([new Packet([])])
  const replies = ask(PollVerb.poll, 0)
  for (let beat = 0; beat < 4; beat++) await connection.beat()
  expect([replies.length, listener.disconnected.mock.calls.length]).toEqual([1, 0])
  connection.beat()
  expect(listener.disconnected).toHaveBeenCalledOnce()
})
