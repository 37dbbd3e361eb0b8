import WebSocket from 'ws'
import { WebsocketProvider } from 'y-websocket'
import * as Y from 'yjs'

/** The unmodified y-websocket provider. `path` goes into the URL as it stands. Destroying the document ends it. */
export function stockProvider(url: string, path: string, doc = new Y.Doc()) {
  const provider = new WebsocketProvider(`${url}/rooms`, path, doc, {
    WebSocketPolyfill: WebSocket as never,
    // Or two providers in one process would sync without the server.
    disableBc: true,
  })
  doc.on('destroy', () => provider.destroy())
  return provider
}

/** The HTTP status that a stock client's upgrade gets: 101 if it is let in. */
export function upgradeStatus(url: string, path: string) {
  return new Promise<number | undefined>((resolve, reject) => {
    const socket = new WebSocket(url, {
      // Set on the request, since a URL would lose its dot segments.
      finishRequest(request) {
        request.path = `/rooms/${path}`
        request.end()
      },
    })
    const answer = (status?: number) => {
      resolve(status)
      socket.terminate()
    }
    socket.on('error', reject)
    socket.on('open', () => answer(101))
    socket.on('unexpected-response', (_request, response) => answer(response.statusCode))
  })
}
