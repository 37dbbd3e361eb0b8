// Long polling carries one stream of messages each way. A batch is numbered by its position in its stream.
import { Reader } from './reader.ts'
import { pack } from './writer.ts'

/** The largest batch: small enough to cross a slow connection in time, and for any proxy's limit on a body. */
export const MAX_BATCH_BYTES = 65_536

export const PollVerb = { open: 0, poll: 1, send: 2, close: 3 } as const

export interface PollRequest {
  verb: number
  /** The connection's id. It goes in the body, since it acts as a credential and URLs are logged. */
  id: string
  /** Of a poll, how much the client has received. Otherwise, where `batch` begins. */
  position: number
  batch: Uint8Array
}

export interface PollReply {
  /** A close code, or 0 while the connection lasts. */
  code: number
  /** The reason for the close, or the id of a connection that has just opened. */
  text: string
  /** To a poll, where `batch` begins. To a send, how much the server has taken. */
  position: number
  batch: Uint8Array
}

export function encodePollRequest({ verb, id, position, batch }: PollRequest): Uint8Array<ArrayBuffer> {
  return pack([verb, id, position, batch])
}

export function encodePollReply({ code, text, position, batch }: PollReply): Uint8Array {
  return pack([code, text, position, batch])
}

function unpack(bytes: Uint8Array): [number, string, number, Uint8Array] {
  const reader = new Reader(bytes)
  const fields: [number, string, number, Uint8Array] = [reader.uint(), reader.string(), reader.uint(), reader.block()]
  reader.end()
  return fields
}

/** @throws MalformedError */
export function decodePollRequest(bytes: Uint8Array): PollRequest {
  const [verb, id, position, batch] = unpack(bytes)
  return { verb, id, position, batch }
}

/** @throws MalformedError */
export function decodePollReply(bytes: Uint8Array): PollReply {
  const [code, text, position, batch] = unpack(bytes)
  return { code, text, position, batch }
}
