import { SymphonyError } from '../errors.ts'
import type { Transport } from './transport.ts'
import { type WebSocketClass, webSocketTransport } from './websocket.ts'

export interface TransportOptions {
  /** How to reach the server. */
  transport?: 'auto' | 'websocket'
  /** For platforms without a global one, such as Node 20: pass the class from the `ws` package. */
  WebSocket?: WebSocketClass
}

/** Checks the options, and gives the way to each room of `server`. */
export function chooseTransport(options: TransportOptions, server: string): (room: string) => Transport {
  if (![undefined, 'auto', 'websocket'].includes(options.transport)) {
    throw new SymphonyError('invalid_argument', 'The transport must be "auto" or "websocket".')
  }
  return (room) => {
    const Socket = options.WebSocket ?? globalThis.WebSocket
    if (typeof Socket === 'function') return webSocketTransport(Socket, server, room)
    throw new SymphonyError(
      'no_websocket',
      'This platform has no WebSocket. Install "ws" and pass it: new SymphonyClient(url, { WebSocket }).',
    )
  }
}
