import express, { type Express, type RequestHandler } from 'express'
import type { Hub } from '../room/hub.ts'
import { sendProblem } from './problem.ts'
import { unanswered } from './unanswered.ts'

/** Everything on the public port but the sockets. */
export function createApp(
  hub: Hub,
  api: RequestHandler,
  polls: RequestHandler,
  mount: RequestHandler | undefined,
): Express {
  const app = express().disable('x-powered-by')
  app.get('/healthz', (_request, response) => {
    response.json({ status: 'ok' })
  })
  app.get('/readyz', (_request, response) => {
    if (hub.isDraining) sendProblem(response, { status: 503, code: 'restarting', message: 'the server is draining' })
    else response.json({ status: 'ready' })
  })
  app.use(polls)
  app.use('/api', api)
  if (mount) app.use(mount)
  return app.use(...unanswered(hub.context))
}
