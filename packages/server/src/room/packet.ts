import { type AwarenessEntry, encodeAwareness, encodeServerMessage } from '@symphony/protocol'
import { KiB } from '../limits.ts'
import { totalBytes } from '../util/bytes.ts'

/** Small enough to cross a slow line well within the SDK's patience. */
const PART_BYTES = 64 * KiB

function cut(message: Uint8Array): Uint8Array[] {
  if (message.length <= PART_BYTES) return [message]
  const parts: Uint8Array[] = []
  for (let at = 0; at < message.length; at += PART_BYTES) {
    const bytes = message.subarray(at, at + PART_BYTES)
    parts.push(encodeServerMessage({ type: 'part', last: at + PART_BYTES >= message.length, bytes }))
  }
  return parts
}

export function awarenessMessage(entries: readonly AwarenessEntry[]): Uint8Array {
  return encodeServerMessage({ type: 'awareness', update: encodeAwareness(entries) })
}

/** Messages that travel together, to one connection or to many. */
export class Packet {
  readonly messages: readonly Uint8Array[]
  readonly bytes: number
  /** The WebSocket transport's frames, made once for all receivers. */
  frames: Uint8Array | null = null
  /** The same for the polling transport. */
  stream: Uint8Array | null = null
  #inParts: Packet | null = null

  constructor(messages: readonly Uint8Array[]) {
    this.messages = messages
    this.bytes = totalBytes(messages)
  }

  static of(message: Parameters<typeof encodeServerMessage>[0]): Packet {
    return new Packet([encodeServerMessage(message)])
  }

  /** The same for a `symphony.v1` client, with large messages cut up. */
  get inParts(): Packet {
    if (this.bytes <= PART_BYTES) return this
    this.#inParts ??= new Packet(this.messages.flatMap(cut))
    return this.#inParts
  }
}

/** Stock clients count only messages as signs of life, not pings. */
export const KEEPALIVE: Packet = new Packet([awarenessMessage([])])
