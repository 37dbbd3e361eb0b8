import { SymphonyError } from '../errors.ts'
import { autoTransport } from './auto.ts'
import { httpTransport } from './http.ts'
import type { Transport } from './transport.ts'
import { type WebSocketClass, webSocketTransport } from './websocket.ts'

export interface TransportOptions {
  /** How to reach the server. The default, 'auto', uses a WebSocket where it can, and else long polling. */
  transport?: 'auto' | 'websocket' | 'http'
  /** For platforms without a global one, such as Node 20: pass the class from the `ws` package. */
  WebSocket?: WebSocketClass
}

/** Checks the options, and returns a function that makes the transport for a room of `server`. */
export function chooseTransport(options: TransportOptions, server: string): (room: string) => Transport {
  const { transport = 'auto' } = options
  if (!['auto', 'websocket', 'http'].includes(transport)) {
    throw new SymphonyError('invalid_argument', 'The transport must be "auto", "websocket" or "http".')
  }
  const network = { blocksSockets: false }
  return (room) => {
    const Socket = options.WebSocket ?? globalThis.WebSocket
    const polling = httpTransport(server, room)
    if (transport !== 'http' && typeof Socket === 'function') {
      const sockets = webSocketTransport(Socket, server, room)
      return transport === 'auto' ? autoTransport(sockets, polling, network) : sockets
    }
    if (transport !== 'websocket') return polling
    throw new SymphonyError(
      'no_websocket',
      'This platform has no WebSocket. Install "ws" and pass it: new SymphonyClient(url, { WebSocket }).',
    )
  }
}
