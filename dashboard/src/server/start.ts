import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { StartError } from '@symphony/server'
import express from 'express'
import { createDashboard, type DashboardOptions } from './dashboard.ts'

/** Longer than a balancer keeps an idle connection, or it would send requests down one that is closing. */
const KEEP_ALIVE_MS = 75_000

export interface StartOptions extends DashboardOptions {
  host: string
  /** 0 takes any free port. */
  port: number
}

export interface RunningDashboard {
  port: number
  /** Cuts the streams, whose pages then connect again. The catalog stays open. */
  close(): Promise<void>
}

/** Serves the dashboard on a port of its own, whether or not the catalog and the sync servers are up. @throws StartError */
export async function startDashboard({ host, port, ...options }: StartOptions): Promise<RunningDashboard> {
  const app = express().disable('x-powered-by').use(createDashboard(options))
  app.get('/', (_request, response) => response.redirect('/dashboard/'))
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, app)
  await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === 'EADDRINUSE' ? 'it is already in use' : cause.message
    throw new StartError(`cannot listen on port ${port} of ${host}: ${reason}`, { cause })
  })
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
