import { createServer } from 'node:http'
import type { Socket } from 'node:net'
import type { RequestHandler } from 'express'
import { type Logger, pino } from 'pino'
import { openGate } from './access/gate.ts'
import { systemClock } from './clock.ts'
import { createContext } from './context.ts'
import { openEmbedded } from './embedded/backend.ts'
import { messageOf, StartError } from './errors.ts'
import { createApp } from './http/app.ts'
import { authority, listen, shut } from './http/listen.ts'
import { DEFAULT_TIMINGS, type Limits, resolveLimits, type Timings, withDefaults } from './limits.ts'
import { logEvents } from './logging.ts'
import { Hub } from './room/hub.ts'
import { SocketServer } from './socket/upgrade.ts'

export interface ServerOptions {
  /** Default 127.0.0.1. */
  host?: string
  /** Default 4400; 0 takes any free port. */
  port?: number
  /** 'off' lets everyone do everything. */
  auth: 'off'
  /** The embedded store's folder. Default `.symphony`. */
  dataDir?: string
  /** The longest that `close` spreads its closes over. Default 25. */
  drainSeconds?: number
  limits?: Partial<Limits>
  timings?: Partial<Timings>
  /** Default: nothing is logged. */
  logger?: Logger
  /** Handles the HTTP requests that are not the server's own. */
  mount?: RequestHandler
}

export interface SymphonyServer {
  /** Such as `ws://127.0.0.1:4400`. */
  url: string
  port: number
  /** Drains: not ready, closes spread out, everything stored. Rejects if some edits could not be stored. */
  close(): Promise<void>
}

function checked(options: ServerOptions): { limits: Limits; timings: Timings } {
  if (options.auth !== 'off') throw new StartError("auth must be 'off': this release has no tokens")
  try {
    return { limits: resolveLimits(options.limits), timings: withDefaults<Timings>(DEFAULT_TIMINGS, options.timings) }
  } catch (cause) {
    throw new StartError(messageOf(cause), { cause })
  }
}

/** Opens the stores, and only then the port. @throws StartError */
export async function startServer(options: ServerOptions): Promise<SymphonyServer> {
  const { host = '127.0.0.1', dataDir = '.symphony', drainSeconds = 25, logger = pino({ enabled: false }) } = options
  const { limits, timings } = checked(options)
  const backend = await openEmbedded(dataDir, logger)
  const context = createContext(backend, systemClock, limits, timings)
  logEvents(context, logger)
  const hub = new Hub(context, openGate)
  const sockets = new SocketServer(hub)
  const http = createServer(createApp(hub, options.mount))
  http.on('upgrade', (request, socket, head) => void sockets.upgrade(request, socket as Socket, head))

  async function stop(): Promise<void> {
    hub.stop()
    sockets.stop()
    await Promise.all([shut(http), backend.close()])
  }

  async function drain(): Promise<void> {
    logger.info({ connections: hub.sessions.size, rooms: hub.registry.size }, 'draining')
    await hub.drain(drainSeconds * 1000).finally(stop)
    logger.info('stopped')
  }

  const port = await listen(http, host, options.port ?? 4400).catch(async (error: unknown) => {
    await stop()
    throw error
  })
  // Running out of file descriptors fails an accept, and must not end the process.
  http.on('error', (error) => context.events.emit('failed', null, error))
  const url = `ws://${authority(host, port)}`
  logger.info({ url }, 'listening')
  let closing: Promise<void> | undefined
  return { url, port, close: () => (closing ??= drain()) }
}
