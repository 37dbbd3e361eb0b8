import { Agent, get, type IncomingMessage } from 'node:http'
import type { Logger } from 'pino'
import type { Peer } from '../../ports.ts'
import { Service } from '../../util/service.ts'
import { callAborting, readBody } from '../deadline.ts'
import { IDLE_MS, ROOM_PATH, SERVER_HEADER, signedHeaders } from './protocol.ts'

const ANSWER_MS = 1000
const BODY_MS = 2000

/** Asks other servers for rooms. */
export class PeerClient {
  readonly #agent = new Agent({ keepAlive: true, timeout: IDLE_MS, maxSockets: 64 })
  readonly #secret: string
  readonly #maxBytes: number
  readonly #service: Service

  constructor(secret: string, maxBytes: number, logger: Logger) {
    this.#secret = secret
    this.#maxBytes = maxBytes
    this.#service = new Service('a peer', logger)
  }

  /** @throws ServiceError */
  async fetch(peer: Peer, room: string): Promise<Uint8Array | null> {
    const { response, length } = await callAborting(this.#service, ANSWER_MS, async (signal) => {
      const response = await this.#get(peer, `${ROOM_PATH}?name=${encodeURIComponent(room)}`, signal)
      return { response, length: this.#checkedLength(peer, response) }
    })
    if (length !== null) return readBody(this.#service, BODY_MS, response, length)
    response.resume()
    return null
  }

  close(): void {
    this.#agent.destroy()
  }

  #get({ id, address }: Peer, target: string, signal: AbortSignal): Promise<IncomingMessage> {
    const headers = signedHeaders(this.#secret, { server: id, method: 'GET', target })
    const options = { path: target, headers, agent: this.#agent, signal }
    return new Promise((resolve, reject) => get(`http://${address}`, options, resolve).on('error', reject))
  }

  /** Gives null if the peer has not loaded the room. */
  #checkedLength({ id, address }: Peer, { statusCode, headers }: IncomingMessage): number | null {
    if (statusCode === 401) throw new Error(`${address} refuses this server: their secrets or their clocks differ`)
    // Whatever has taken over the address knows nothing of what the holder had.
    if (headers[SERVER_HEADER] !== id) throw new Error(`another server has the address ${address} now`)
    if (statusCode === 204) return null
    if (statusCode !== 200) throw new Error(`${address} answers with status ${statusCode}`)
    const length = Number(headers['content-length'])
    if (length <= this.#maxBytes) return length
    throw new Error(`${address} sends a room of no stated size, or of more than ${this.#maxBytes} bytes`)
  }
}
