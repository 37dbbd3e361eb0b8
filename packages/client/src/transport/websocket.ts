import { CloseCode, SUBPROTOCOL } from '@symphony/protocol'
import { roomUrl, type Transport } from './transport.ts'

/** The browser's `WebSocket`, or a class that acts like it, such as that of the `ws` package. */
export type WebSocketClass = new (url: string, protocol: string) => { readonly bufferedAmount: number; close(): void }

/** The WebSocket transport: each connection is one socket. */
export function webSocketTransport(Socket: WebSocketClass, server: string, room: string): Transport {
  return (handlers, failures) => {
    const socket = new Socket(roomUrl(server, room, failures), SUBPROTOCOL) as WebSocket & { terminate?(): void }
    socket.binaryType = 'arraybuffer'
    socket.onopen = () => handlers.opened()
    socket.onmessage = ({ data }) => handlers.received(new Uint8Array(typeof data === 'string' ? [] : data))
    socket.onclose = ({ code, reason }) => handlers.closed(code, reason)
    // A close follows every error, but `ws` throws an error that nobody listens for.
    socket.onerror = () => {}

    const detach = () => {
      socket.onopen = socket.onmessage = socket.onclose = null
    }
    return {
      send: (message) => socket.send(message),
      get queuedBytes() {
        return socket.bufferedAmount
      },
      close() {
        detach()
        socket.close(CloseCode.normal)
      },
      abort() {
        detach()
        if (socket.terminate) socket.terminate()
        else socket.close()
      },
    }
  }
}
