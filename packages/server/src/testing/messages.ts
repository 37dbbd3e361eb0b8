import { decodeServerMessage } from '@symphony/protocol'

/** The packets' messages, decoded. */
export function messagesOf(packets) {
  const join = (message) => (message instanceof Uint8Array ? message : Buffer.concat([message.head, message.body]))
  return packets.flatMap((packet) => packet.messages).map((message) => decodeServerMessage(join(message)))
}
