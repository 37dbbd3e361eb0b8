import express, { type Express, type RequestHandler, type Router } from 'express'
import type { Registry } from 'prom-client'
import type { Context } from '../context.ts'
import { fallbackHandlers, sendProblem } from './problem.ts'

/** Everything on the public port but the sockets. */
export function createApp(context: Context, api: Router, polls: RequestHandler, mount?: RequestHandler): Express {
  const app = express().disable('x-powered-by')
  app.get('/healthz', (_request, response) => void response.json({ status: 'ok' }))
  app.get('/readyz', (_request, response) => {
    if (context.phase === 'running') response.json({ status: 'ready' })
    else sendProblem(response, { status: 503, code: 'restarting', message: 'the server is draining' })
  })
  app.use(polls).use('/api', api)
  if (mount) app.use(mount)
  return app.use(...fallbackHandlers(context.events))
}

/** Everything on the internal port, which is never behind the balancer. `peers` answers a cluster's other servers. */
export function createInternalApp({ events }: Context, metrics: Registry, peers?: RequestHandler): Express {
  const app = express().disable('x-powered-by')
  app.get('/metrics', async (_request, response) => {
    const text = await metrics.metrics()
    response.setHeader('content-type', metrics.contentType).end(text)
  })
  if (peers) app.use(peers)
  return app.use(...fallbackHandlers(events))
}
