import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { Transform } from 'node:stream'
import { freePort } from './ports.ts'

export interface TcpProxy {
  port: number
  /** The bytes that have come from clients, and from the target, over the connections that are open. */
  passed(): { up: number; down: number }
  /** Drops every connection, and each new one until `restore`. Both ends notice at once. */
  cut(): void
  /** Passes nothing on, not even a close, until `restore`: a sleeping laptop, or a reader that stopped reading. */
  stall(): void
  restore(): void
  /** Limits the speed of the connections that are open, for the rest of their lives. They cannot be stalled after it. */
  slow(bytesPerMs: number): void
  /** Drops every connection, and leads new ones to this port: a name that has moved to another machine. */
  retarget(port: number): void
  close(): Promise<void>
}

/** A line to a loopback port that a test can break. */
export async function tcpProxy(firstTargetPort: number): Promise<TcpProxy> {
  let targetPort = firstTargetPort
  let state: 'open' | 'cut' | 'stalled' = 'open'
  /** Each socket, and the one that its bytes go to. */
  const peers = new Map<Socket, Socket>()

  function flow(from: Socket, to: Socket): void {
    if (!from.closed) return void from.pipe(to)
    peers.delete(from)
    to.destroySoon()
  }

  function join(from: Socket, to: Socket): void {
    peers.set(from, to)
    // A reset is followed by `close`.
    from.on('error', () => {})
    from.on('close', () => state === 'stalled' || flow(from, to))
    if (state === 'open') flow(from, to)
  }

  function cut(): void {
    state = 'cut'
    for (const socket of peers.keys()) socket.destroy()
    peers.clear()
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return void client.destroy()
    const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true })
    join(client, target)
    join(target, client)
  })
  const port = await freePort()
  await once(server.listen(port, '127.0.0.1'), 'listening')

  return {
    port,
    passed() {
      const passed = { up: 0, down: 0 }
      for (const { localPort, bytesRead } of peers.keys()) passed[localPort === port ? 'up' : 'down'] += bytesRead
      return passed
    },
    cut,
    stall() {
      state = 'stalled'
      for (const [from, to] of peers) from.unpipe(to)
    },
    restore() {
      const wasStalled = state === 'stalled'
      state = 'open'
      if (wasStalled) for (const [from, to] of peers) flow(from, to)
    },
    slow(bytesPerMs) {
      for (const [from, to] of peers) {
        const delay = new Transform({
          transform: (chunk, _, done) => void setTimeout(done, chunk.length / bytesPerMs, null, chunk),
        })
        from.unpipe(to).pipe(delay).pipe(to)
      }
    },
    retarget(newPort) {
      cut()
      targetPort = newPort
      state = 'open'
    },
    close() {
      cut()
      return new Promise((resolve) => server.close(() => resolve()))
    },
  }
}
