import { affinityKey, CloseCode, SUBPROTOCOL } from '@symphony/protocol'
import type { Transport } from './transport.ts'

/** The browser's `WebSocket`, or a class that acts like it, such as that of the `ws` package. */
export type WebSocketClass = new (url: string, protocol: string) => { readonly bufferedAmount: number; close(): void }

/** The server that a balancer picks by the key may be the broken one, so later tries go to any. */
const TRIES_WITH_AFFINITY = 2

export function webSocketTransport(Socket: WebSocketClass, server: string, room: string): Transport {
  return (handlers, failures) => {
    const query = failures < TRIES_WITH_AFFINITY ? `?shard=${affinityKey(room)}` : ''
    const url = `${server}/rooms/${encodeURIComponent(room)}${query}`
    const socket = new Socket(url, SUBPROTOCOL) as WebSocket & { terminate?(): void }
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
