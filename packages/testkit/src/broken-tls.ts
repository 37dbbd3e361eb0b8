import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { Duplex } from 'node:stream'
import { TLSSocket } from 'node:tls'
import { loopbackCertificate } from './certificate.ts'

/** A record of application data that no key decrypts. */
const DAMAGED_RECORD = Buffer.concat([Buffer.from([23, 3, 3, 0, 32]), Buffer.alloc(32)])

/** Makes a client's socket emit two errors: nobody trusts its certificate, and a damaged record comes with it. */
export async function brokenTlsServer(): Promise<{ port: number; close(): void }> {
  const certificate = loopbackCertificate()
  const server = createServer((socket) => {
    const handshake: Buffer[] = []
    const inner = new Duplex({
      read() {},
      write(bytes, _, done) {
        if (handshake.push(bytes) === 1) setImmediate(() => socket.end(Buffer.concat([...handshake, DAMAGED_RECORD])))
        done()
      },
    })
    const secured = new TLSSocket(inner, { isServer: true, ...certificate }).on('error', () => {})
    socket.once('data', (hello) => inner.push(hello))
    socket.on('error', () => {}).on('close', () => secured.destroy())
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { port: (server.address() as AddressInfo).port, close: () => void server.close() }
}
