import { randomInt } from 'node:crypto'
import { createServer } from 'node:net'
import { tryLock } from './lock.ts'

// Below the ports that systems give to outgoing connections, one of which could take a killed server's port.
const FIRST_PORT = 20_000
const LAST_PORT = 32_767
const MAX_TRIES = 200

export function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer()
    server.once('error', () => resolve(false))
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)))
  })
}

/** A free loopback TCP port, which no other call in any process gets for as long as this process lives. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = randomInt(FIRST_PORT, LAST_PORT + 1)
    const release = await tryLock(port)
    if (!release) continue
    if (await canListen(port)) return port
    release()
  }
  throw new Error(`Found no free port from ${FIRST_PORT} to ${LAST_PORT} in ${MAX_TRIES} tries`)
}
