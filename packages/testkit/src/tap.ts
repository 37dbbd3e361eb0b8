import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { freePort } from './ports.ts'

export type Direction = 'request' | 'reply'

/** A line to a loopback port that shows each chunk to `passes`, and silently loses those that it refuses. */
export async function tcpTap(
  targetPort: number,
  passes: (chunk: Buffer, direction: Direction) => boolean,
): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new Set<Socket>()

  function forward(from: Socket, to: Socket, direction: Direction): void {
    sockets.add(from)
    from.on('data', (chunk) => {
      if (passes(chunk, direction) && !to.write(chunk)) from.pause()
    })
    to.on('drain', () => from.resume())
    // A reset is followed by `close`.
    from.on('error', () => {})
    from.on('close', () => {
      sockets.delete(from)
      to.destroySoon()
    })
  }

  const server = createServer({ noDelay: true }, (client) => {
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true })
    forward(client, target, 'request')
    forward(target, client, 'reply')
  })
  const port = await freePort()
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    port,
    close() {
      for (const socket of sockets) socket.destroy()
      return new Promise((resolve) => server.close(() => resolve()))
    },
  }
}
