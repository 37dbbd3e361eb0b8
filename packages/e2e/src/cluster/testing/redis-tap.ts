import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { freePort, type tcpTap } from '@symphony/testkit'

export type Passes = Parameters<typeof tcpTap>[1]

/** Whether a message from Redis is a published one. */
export const isPublished = (message: Buffer) => /^\*3\r\n\$\d+\r\ns?message\r\n/.test(message.toString('latin1', 0, 32))

/** Where the RESP2 value that begins at `start` ends, or null if it is not whole yet. */
function endOf(bytes: Buffer, start = 0): number | null {
  const lineEnd = bytes.indexOf('\r\n', start)
  if (lineEnd < 0) return null
  const type = String.fromCharCode(bytes[start])
  const length = Number(bytes.toString('latin1', start + 1, lineEnd))
  let end = lineEnd + 2
  if (type === '$' && length >= 0) end += length + 2
  if (type === '*') for (let item = 0; item < length && end !== null; item++) end = endOf(bytes, end)
  return end !== null && end <= bytes.length ? end : null
}

/**
 * A line to Redis that shows each command, reply and published message to `passes`, and silently loses those that it
 * refuses. TCP's chunks would not do: one can hold several of them, or a part of one.
 */
export async function redisTap(redisPort: number, passes: Passes) {
  const sockets = new Set<Socket>()

  function forward(from: Socket, to: Socket, direction: Parameters<Passes>[1]) {
    let unread = Buffer.alloc(0)
    sockets.add(from)
    from.on('data', (chunk) => {
      unread = Buffer.concat([unread, chunk])
      for (let end = endOf(unread); end !== null; end = endOf(unread)) {
        const message = unread.subarray(0, end)
        unread = unread.subarray(end)
        if (passes(message, direction) && !to.write(message)) from.pause()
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
    const redis = connect({ host: '127.0.0.1', port: redisPort, noDelay: true })
    forward(client, redis, 'request')
    forward(redis, client, 'reply')
  })
  const port = await freePort()
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    port,
    close() {
      for (const socket of sockets) socket.destroy()
      return new Promise((resolve) => server.close(resolve))
    },
  }
}
