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

/** Checks the options, and returns a function that makes the transport for a room of `server`, and says what that tries. */
export function chooseTransport(
  options: TransportOptions,
  server: string,
): (room: string) => { transport: Transport; address: string } {
  const { transport = 'auto' } = options
  if (!['auto', 'websocket', 'http'].includes(transport)) {
    throw new SymphonyError('invalid_argument', 'The transport must be "auto", "websocket" or "http".')
  }
  const network = { blocksSockets: false }
  return (room) => {
    const Socket = options.WebSocket ?? globalThis.WebSocket
    const polling = httpTransport(server, room)
    const url = `${server}/rooms/${encodeURIComponent(room)}`
    if (transport !== 'http' && typeof Socket === 'function') {
      const sockets = webSocketTransport(Socket, server, room)
      if (transport === 'websocket') return { transport: sockets, address: `${url} by WebSocket` }
      return { transport: autoTransport(sockets, polling, network), address: `${url} by WebSocket or long polling` }
    }
    if (transport !== 'websocket')
      return { transport: polling, address: `${url.replace('ws', 'http')} by long polling` }
    throw new SymphonyError(
      'no_websocket',
      'This platform has no WebSocket. Install "ws" and pass it: new SymphonyClient(url, { WebSocket }).',
    )
  }
}
