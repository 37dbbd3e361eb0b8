import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express'
import type { Registry } from 'prom-client'
import type { Membership } from '../backend.ts'
import type { Hub } from '../room/hub.ts'
import { sendProblem } from './problem.ts'

/** Everything on the internal port, which is never behind the balancer. */
export function createInternalApp(
  hub: Hub,
  metrics: Registry,
  membership: Membership | undefined,
  polls: RequestHandler,
): Express {
  const app = express().disable('x-powered-by')
  app.get('/metrics', async (_request, response) => {
    const text = await metrics.metrics()
    response.setHeader('content-type', metrics.contentType).end(text)
  })
  if (membership) app.use(membership.routes((room) => hub.registry.peek(room)?.replica.handOver() ?? null, polls))
  app.use((_request, response) => sendProblem(response, { status: 404, code: 'not_found', message: 'no such route' }))
  const onError: ErrorRequestHandler = (error, _request, response, _next) => {
    hub.context.events.emit('failed', null, error)
    if (response.headersSent) response.destroy()
    else sendProblem(response, { status: 500, code: 'internal', message: 'the server failed' })
  }
  return app.use(onError)
}
