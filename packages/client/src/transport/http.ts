import {
  ByteQueue,
  decodePollReply,
  encodePollRequest,
  MAX_BATCH_BYTES,
  type PollReply,
  PollVerb,
  streamOf,
} from '@symphony/protocol'
import { roomUrl } from './room-url.ts'
import { LOST, type Transport } from './transport.ts'

/** The server ends every request within 10 s. */
const REQUEST_MS = 20_000
const GOODBYE_MS = 2_000
const TRIES = 4
const RETRY_STEP_MS = 150
/** A request that fails later than this was probably cut for being idle, and is repeated without counting. */
const IDLE_CUT_MS = 1_000
/** For all the tries of one request, and for what is queued at a close. */
const PATIENCE_MS = 30_000
/** A browser finishes only small requests for a page that has gone. */
const LAST_BATCH_BYTES = 16_384
const NOTHING = new Uint8Array(0)

/** Long polling: one request waits for the server's messages, while another carries this client's. */
export function httpTransport(server: string, room: string): Transport {
  return (handlers, failures) => {
    const url = roomUrl(server.replace('ws', 'http'), room, failures)
    const input = new ByteQueue()
    const output = new ByteQueue()
    const requests = new Set<AbortController>()
    let state: 'open' | 'closing' | 'ended' = 'open'
    let id = ''
    let isSending = false
    let flushTimer: ReturnType<typeof setTimeout> | undefined

    /** With no header of its own, it needs no preflight. Gives null if it fails. */
    async function post(verb: number, position: number, batch: Uint8Array): Promise<PollReply | null> {
      const request = new AbortController()
      const keepalive = verb === PollVerb.close
      const timer = setTimeout(() => request.abort(), keepalive ? GOODBYE_MS : REQUEST_MS)
      requests.add(request)
      try {
        const body = encodePollRequest({ verb, id, position, batch })
        const response = await fetch(url, { method: 'POST', body, keepalive, signal: request.signal })
        const bytes = new Uint8Array(await response.arrayBuffer())
        return response.ok ? decodePollReply(bytes) : null
      } catch {
        return null
      } finally {
        clearTimeout(timer)
        requests.delete(request)
      }
    }

    /** Repeats a request until it is answered. Gives null once the line has ended. */
    async function ask(verb: number, position: number, batch: Uint8Array): Promise<PollReply | null> {
      const askedAt = Date.now()
      for (let tries = 0; state !== 'ended'; ) {
        const startedAt = Date.now()
        const reply = await post(verb, position, batch)
        if (reply) return reply
        if (Date.now() - askedAt > PATIENCE_MS) lose()
        else if (Date.now() - startedAt > IDLE_CUT_MS) tries = 0
        else if (++tries === TRIES) lose()
        // Not before the first repeat, since a hidden tab's timers are late.
        else if (tries > 1) await new Promise((resolve) => setTimeout(resolve, tries * RETRY_STEP_MS))
      }
      return null
    }

    async function receive(): Promise<void> {
      let reply = await post(PollVerb.open, 0, NOTHING)
      if (reply?.code === 0 && state === 'open') {
        id = reply.text
        handlers.opened()
      }
      while (reply?.code === 0 && state === 'open') {
        reply = await ask(PollVerb.poll, input.end, NOTHING)
        if (reply?.position === input.end) input.push(reply.batch)
        for (let message = input.shift(); message && state === 'open'; message = input.shift()) {
          handlers.received(message)
        }
      }
      if (state === 'open') lose(reply?.code, reply?.text)
    }

    async function send(): Promise<void> {
      isSending = true
      // What is sent in one go leaves in one request.
      await undefined
      while (output.length > 0) {
        const reply = await ask(PollVerb.send, output.start, output.peek(MAX_BATCH_BYTES))
        if (!reply) break
        if (reply.code) lose(reply.code, reply.text)
        output.dropTo(reply.position)
      }
      isSending = false
      if (state === 'closing') end()
    }

    function end(): void {
      if (state === 'ended') return
      state = 'ended'
      clearTimeout(flushTimer)
      globalThis.removeEventListener?.('pagehide', hidden)
      for (const request of requests) request.abort()
      if (id) void post(PollVerb.close, output.start, output.peek(LAST_BATCH_BYTES))
    }

    function lose(code = LOST, reason = ''): void {
      const isWanted = state === 'open'
      end()
      if (isWanted) handlers.closed(code, reason)
    }

    /** A browser closes the sockets of a page that goes, but would leave this line to time out. */
    const hidden = () => lose()
    globalThis.addEventListener?.('pagehide', hidden)
    void receive()

    return {
      send(message) {
        output.push(streamOf([message]))
        if (!isSending) void send()
      },
      get queuedBytes() {
        return output.length
      },
      close() {
        if (state !== 'open' || !isSending) return end()
        state = 'closing'
        flushTimer = setTimeout(end, PATIENCE_MS)
      },
      abort: end,
    }
  }
}
