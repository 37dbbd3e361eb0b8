import { createSocket } from 'node:dgram'

/**
 * Takes the machine-wide lock with this number and gives the function that releases it, or null if it is held.
 * The lock is a bound UDP port on loopback: unlike a lock file, it cannot outlive a process that was killed.
 */
export function tryLock(number: number): Promise<(() => void) | null> {
  return new Promise((resolve, reject) => {
    const socket = createSocket('udp4').unref()
    socket.once('error', (error: NodeJS.ErrnoException) => {
      socket.close()
      if (error.code === 'EADDRINUSE') resolve(null)
      else reject(error)
    })
    socket.bind({ address: '127.0.0.1', port: number, exclusive: true }, () => resolve(() => socket.close()))
  })
}
