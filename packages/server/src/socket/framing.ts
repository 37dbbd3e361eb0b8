import type { Packet } from '../room/packet.ts'

const FINAL_BINARY = 0x82

function headerBytes(length: number): number {
  return length < 126 ? 2 : length < 65_536 ? 4 : 10
}

/** A packet as WebSocket frames, one for each message. A server's frames are not masked, so all sockets can share them. */
export function framesOf(packet: Packet): Uint8Array {
  if (packet.frames) return packet.frames
  let size = packet.bytes
  for (const { length } of packet.messages) size += headerBytes(length)
  const frames = Buffer.allocUnsafe(size)
  let at = 0
  for (const message of packet.messages) {
    const { length } = message
    frames[at] = FINAL_BINARY
    frames[at + 1] = length < 126 ? length : length < 65_536 ? 126 : 127
    if (length >= 65_536) frames.writeBigUInt64BE(BigInt(length), at + 2)
    else if (length >= 126) frames.writeUInt16BE(length, at + 2)
    at += headerBytes(length)
    frames.set(message, at)
    at += length
  }
  packet.frames = frames
  return frames
}
