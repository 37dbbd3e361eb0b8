import { createPublicServer, listen, shut } from '@symphony/server/internal'
import express from 'express'
import { createDashboard, type DashboardOptions } from './dashboard.ts'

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
  const server = createPublicServer(app)
  return { port: await listen(server, host, port), close: () => shut(server) }
}
