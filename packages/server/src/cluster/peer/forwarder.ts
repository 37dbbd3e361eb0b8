import { Agent, type IncomingMessage, request } from 'node:http'
import { Refusal } from '../../errors.ts'
import { ownerOf } from './connection-id.ts'
import { IDLE_MS, POLL_PATH, SERVER_HEADER, signedHeaders } from './protocol.ts'

/** The owner ends every request within 10 s. */
const SILENCE_MS = 15_000

/** Passes a polling client's requests to the server that has its connection. */
export class Forwarder {
  /** Each waiting poll takes a socket, so their number follows that of the clients' own requests. */
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_MS })
  readonly #self: string
  readonly #secrets: readonly string[]

  constructor(self: string, secrets: readonly string[]) {
    this.#self = self
    this.#secrets = secrets
  }

  /** As `Membership.forward`. */
  async forward(connectionId: string, body: Uint8Array, signal: AbortSignal): Promise<Uint8Array | null> {
    const owner = ownerOf(this.#secrets, connectionId)
    if (!owner || owner.id === this.#self) return null
    const headers = signedHeaders(this.#secrets[0] as string, { server: owner.id, method: 'POST', target: POLL_PATH })
    const options = { method: 'POST', path: POLL_PATH, headers, agent: this.#agent, timeout: SILENCE_MS, signal }
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const outgoing = request(`http://${owner.address}`, options, resolve).on('error', reject)
        outgoing.on('timeout', () => outgoing.destroy(new Error('the owner is silent'))).end(body)
      })
      if (response.statusCode === 200 && response.headers[SERVER_HEADER] === owner.id) {
        return Buffer.concat(await response.toArray())
      }
      response.destroy()
    } catch (error) {
      // A reset may be of this one socket. The client's next try tells.
      if ((error as NodeJS.ErrnoException).code === 'ECONNRESET') {
        throw new Refusal('unavailable', "the connection's server did not answer: try again")
      }
    }
    return null
  }

  close(): void {
    this.#agent.destroy()
  }
}
