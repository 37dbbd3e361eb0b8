import type { Framing, Packet } from '../../room/broadcast/packet.ts'

const FINAL_BINARY = 0x82

const FRAMING: Framing = {
  headerBytes: (length) => (length < 126 ? 2 : length < 65_536 ? 4 : 10),
  writeHeader(into, at, length) {
    into[at] = FINAL_BINARY
    into[at + 1] = length < 126 ? length : length < 65_536 ? 126 : 127
    if (length >= 65_536) into.writeBigUInt64BE(BigInt(length), at + 2)
    else if (length >= 126) into.writeUInt16BE(length, at + 2)
  },
}

/** A packet as WebSocket frames, one for each message. A server's frames are not masked, so all sockets can share them. */
export function framesOf(packet: Packet): Uint8Array[] {
  packet.frames ??= packet.framed(FRAMING)
  return packet.frames
}
