import { once } from 'node:events'
import { Agent, createServer, type IncomingMessage, request } from 'node:http'
import { connect } from 'node:net'
import type { Duplex } from 'node:stream'
import { freePort } from './ports.ts'

/** A test may change these at any time. */
export interface ProxyRules {
  /** Default 'refuse'. With 'hang' an upgrade is never answered, and with 'mute' no message follows the answer. */
  upgrades: 'refuse' | 'hang' | 'mute' | 'pass'
  /** Where GET requests go, if not to the targets. */
  pagesPort?: number
  /** Closes a connection whose reply takes longer. */
  idleMs?: number
  /** Picks what goes wrong with a request, if anything. */
  mishap?(body: Buffer): 'lose request' | 'lose reply' | 'repeat' | undefined
}

export interface OfficeProxy {
  url: string
  rules: ProxyRules
  /** The loopback ports that take requests in turn. */
  targets: number[]
  seen: { upgrades: number; posts: number; preflights: number; idleCuts: number }
  close(): Promise<void>
}

/** An HTTP proxy that holds each request and reply until it ends, and keeps no client on one server. */
export async function officeProxy(targets: number[], given: Partial<ProxyRules> = {}): Promise<OfficeProxy> {
  const rules: ProxyRules = { upgrades: 'refuse', ...given }
  const seen = { upgrades: 0, posts: 0, preflights: 0, idleCuts: 0 }
  const agent = new Agent({ keepAlive: true })
  const tunnels = new Set<Duplex>()
  let turn = 0
  const next = (fixed?: number) => ({ host: '127.0.0.1', port: fixed ?? (targets[turn++ % targets.length] as number) })

  async function pass({ method, url, headers }: IncomingMessage, body: Buffer, signal: AbortSignal) {
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      request(
        { ...next(method === 'GET' ? rules.pagesPort : undefined), method, path: url, headers, agent, signal },
        resolve,
      )
        .on('error', reject)
        .end(body)
    })
    return { reply, bytes: Buffer.concat(await reply.toArray()) }
  }

  const server = createServer({ noDelay: true }, async (incoming, response) => {
    if (incoming.method === 'POST') seen.posts++
    if (incoming.method === 'OPTIONS') seen.preflights++
    const gone = new AbortController()
    response.on('close', () => response.writableEnded || gone.abort())
    const cut = (): void => {
      seen.idleCuts++
      response.destroy()
    }
    const idle = rules.idleMs ? setTimeout(cut, rules.idleMs) : undefined
    try {
      const body = Buffer.concat(await incoming.toArray())
      const mishap = rules.mishap?.(body)
      if (mishap === 'lose request') return void response.destroy()
      if (mishap === 'repeat') await pass(incoming, body, gone.signal)
      const { reply, bytes } = await pass(incoming, body, gone.signal)
      if (mishap === 'lose reply') response.destroy()
      else response.writeHead(reply.statusCode as number, reply.headers).end(bytes)
    } catch {
      response.writeHead(502).end()
    } finally {
      clearTimeout(idle)
    }
  })

  server.on('upgrade', ({ url, headers }, client) => {
    seen.upgrades++
    tunnels.add(client.on('error', () => {}).on('close', () => tunnels.delete(client)))
    if (rules.upgrades === 'refuse') client.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n')
    if (rules.upgrades === 'refuse' || rules.upgrades === 'hang') return
    const target = connect(next()).on('error', () => client.destroy())
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`)
    target.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`)
    client.on('close', () => target.destroy())
    if (rules.upgrades === 'pass') client.pipe(target).pipe(client)
    else target.once('data', (chunk) => client.write(chunk.subarray(0, chunk.indexOf('\r\n\r\n') + 4)))
  })

  const port = await freePort()
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${port}`,
    rules,
    targets,
    seen,
    async close() {
      const closed = once(server.close(), 'close')
      server.closeAllConnections()
      for (const tunnel of tunnels) tunnel.destroy()
      agent.destroy()
      await closed
    },
  }
}
