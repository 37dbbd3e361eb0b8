import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express'
import type { Hub } from '../room/hub.ts'
import { sendProblem } from './problem.ts'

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
  app.use((_request, response) => sendProblem(response, { status: 404, code: 'not_found', message: 'no such route' }))
  const onError: ErrorRequestHandler = (error, _request, response, _next) => {
    const isClients = error.status >= 400 && error.status < 500
    if (!isClients) hub.context.events.emit('failed', null, error)
    if (response.headersSent) response.destroy()
    else if (isClients) sendProblem(response, { status: error.status, code: 'malformed', message: error.message })
    else sendProblem(response, { status: 500, code: 'internal', message: 'the server failed' })
  }
  return app.use(onError)
}
