// Plays either side of a recorded conversation. It reads with lib0, so that it does not change with today's codec.
import { once } from 'node:events'
import { until } from '@symphony/testkit'
import * as decoding from 'lib0/decoding'
import * as encoding from 'lib0/encoding'
import { onTestFinished } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { serveHttp } from '../../../../server/src/testing/local-services.ts'
import { fromBase64 } from './releases.ts'

export const Type = { sync: 0, hello: 110, welcome: 111, saved: 112, event: 113, notice: 115 }
const [OPEN, POLL, SEND] = [0, 1, 2]
const NOTHING = new Uint8Array(0)

const READERS = { n: decoding.readVarUint, s: decoding.readVarString, b: decoding.readVarUint8Array }

/** Reads all of `bytes` as numbers (n), strings (s) and blocks (b). */
export function unpack(layout, bytes) {
  const decoder = decoding.createDecoder(bytes)
  const fields = [...layout].map((kind) => READERS[kind](decoder))
  if (decoding.hasContent(decoder)) throw new Error(`An earlier release would refuse more fields than ${layout}`)
  return fields
}

export function pack(fields) {
  const writers = {
    number: encoding.writeVarUint,
    string: encoding.writeVarString,
    object: encoding.writeVarUint8Array,
  }
  return encoding.encode((encoder) => {
    for (const field of fields) writers[typeof field](encoder, field)
  })
}

/** The whole messages of a polling stream. */
function messagesOf(batches) {
  const messages = []
  let stream = Buffer.concat(batches)
  while (stream.length >= 4 && stream.length >= 4 + stream.readUInt32BE()) {
    messages.push(stream.subarray(4, 4 + stream.readUInt32BE()))
    stream = stream.subarray(4 + stream.readUInt32BE())
  }
  return messages
}

export const savedCount = (messages) => messages.findLast(([type]) => type === Type.saved)?.[1] ?? 0
const editCount = (messages) => messages.filter(([type, step]) => type === Type.sync && step > 0).length

/** A recorded "saved" waits until the client has sent as many edits. */
const mayFollow = (said, heard) => until("the client's edits", () => editCount(heard()) >= savedCount(said))

const framesOf = ({ frames }, side) => frames.flatMap((frame) => (frame[side] ? [fromBase64(frame[side])] : []))

function exchangesOf({ exchanges }, verb) {
  return exchanges
    .map(({ request, reply }) => ({ request: fromBase64(request), reply: fromBase64(reply) }))
    .filter(({ request }) => request[0] === verb)
}

const pollReplies = (transcript) => exchangesOf(transcript, POLL).map(({ reply }) => unpack('nsnb', reply))

/** `alter` turns the recorded messages into those to send. */
export const overSocket = (alter = (messages) => messages) => ({
  file: 'wire-socket',
  transport: 'websocket',
  recorded: (transcript) => ({ messages: framesOf(transcript, 'server'), code: transcript.close.code }),

  async playClient(transcript, server) {
    const socket = new WebSocket(server.url + transcript.path, transcript.protocol)
    const heard = []
    onTestFinished(() => socket.terminate())
    socket.on('message', (bytes) => heard.push(bytes))
    await once(socket, 'open')
    for (const message of alter(framesOf(transcript, 'client'))) socket.send(message)
    return { heard: () => heard, closed: once(socket, 'close').then(([code]) => code) }
  },

  async playServer(transcript, mayEnd) {
    const handleProtocols = (offered) => offered.has(transcript.protocol) && transcript.protocol
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0, handleProtocols })
    const [heard, paths] = [[], []]
    onTestFinished(() => server.close())
    server.on('connection', async (socket, { url }) => {
      paths.push(url)
      socket.on('message', (bytes) => heard.push(bytes))
      for (const message of alter(framesOf(transcript, 'server'))) {
        await mayFollow([message], () => heard)
        socket.send(message)
      }
      await mayEnd
      socket.close(transcript.close.code, transcript.close.reason)
    })
    await once(server, 'listening')
    return { port: server.address().port, heard: () => heard, paths }
  },
})

export const overPolling = {
  file: 'wire-polling',
  transport: 'http',
  recorded(transcript) {
    const replies = pollReplies(transcript)
    return { messages: messagesOf(replies.map(([, , , batch]) => batch)), code: replies.at(-1)[0] }
  },

  async playClient(transcript, { port }) {
    async function post(body) {
      const response = await fetch(`http://127.0.0.1:${port}${transcript.path}`, { method: 'POST', body })
      return unpack('nsnb', new Uint8Array(await response.arrayBuffer()))
    }
    const [, id] = await post(exchangesOf(transcript, OPEN)[0].request)
    const batches = []
    async function poll() {
      const [code, , , batch] = await post(pack([POLL, id, Buffer.concat(batches).length, NOTHING]))
      batches.push(batch)
      return code || poll()
    }
    const closed = poll()
    for (const { request } of exchangesOf(transcript, SEND)) await post(pack(unpack('nsnb', request).with(1, id)))
    return { heard: () => messagesOf(batches), closed }
  },

  async playServer(transcript, mayEnd) {
    const replies = pollReplies(transcript).filter(([code, , , batch]) => code || batch.length)
    const [batches, paths] = [[], []]
    const heard = () => messagesOf(batches)
    async function answer([verb, , position, batch], path) {
      if (verb === OPEN) {
        paths.push(path)
        return exchangesOf(transcript, OPEN)[0].reply
      }
      if (verb !== POLL) {
        batches.push(batch)
        return pack(unpack('nsnb', exchangesOf(transcript, SEND)[0].reply).with(2, position + batch.length))
      }
      const soFar = replies.filter(([, , begins]) => begins <= position)
      await mayFollow(messagesOf(soFar.map(([, , , batch]) => batch)), heard)
      if (soFar.at(-1)[0]) await mayEnd
      return pack(soFar.at(-1))
    }
    const { port } = await serveHttp(async (request, response) => {
      response.end(await answer(unpack('nsnb', Buffer.concat(await request.toArray())), request.url))
    })
    return { port, heard, paths }
  },
}
