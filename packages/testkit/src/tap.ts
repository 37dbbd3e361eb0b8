import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { freePort } from './ports.ts'

export type Direction = 'request' | 'reply'

/**
 * A line to a loopback port that shows each chunk to `passes`, and silently loses those that it refuses.
 * @param endOf Cuts the chunks: it gives where the first one ends, or null if it is not whole yet.
 */
export async function tcpTap(
  targetPort: number,
  passes: (chunk: Buffer, direction: Direction) => boolean,
  endOf = (bytes: Buffer): number | null => bytes.length || null,
): Promise<{ port: number; close(): Promise<void> }> {
  const sockets = new Set<Socket>()

  function forward(from: Socket, to: Socket, direction: Direction): void {
    sockets.add(from)
    let unread = Buffer.alloc(0)
    from.on('data', (bytes) => {
      unread = Buffer.concat([unread, bytes])
      for (let end = endOf(unread); end !== null; end = endOf(unread)) {
        const chunk = unread.subarray(0, end)
        unread = unread.subarray(end)
        if (passes(chunk, direction) && !to.write(chunk)) from.pause()
      }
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
