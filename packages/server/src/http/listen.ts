import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { messageOf, StartError } from '../support/errors.ts'

/** A crowd that reconnects at once waits in the kernel instead of being refused. */
const BACKLOG = 4096
/** A balancer keeps an idle connection for 60 s. Closing first would race its next request, which then fails. */
export const KEEP_ALIVE_MS = 75_000

/** A server that may stand behind a balancer. */
export function createPublicServer(app: RequestListener): Server {
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app)
}

/** Gives the port. @throws StartError */
export async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening')
    return (server.address() as AddressInfo).port
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE'
    const message = taken
      ? `port ${port} on ${host} is already in use`
      : `cannot listen on ${host}:${port}: ${messageOf(cause)}`
    throw new StartError(message, { cause })
  }
}

export async function shut(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve))
  server.closeAllConnections()
  await closed
}

export function authority(host: string, port: number): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`
}
