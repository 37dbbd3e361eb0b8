import express, { type Express, type RequestHandler } from 'express'
import type { Registry } from 'prom-client'
import type { Membership } from '../backend.ts'
import type { Hub } from '../room/hub.ts'
import { unanswered } from './unanswered.ts'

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
  return app.use(...unanswered(hub.context))
}
