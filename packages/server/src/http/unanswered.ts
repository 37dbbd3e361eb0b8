import type { ErrorRequestHandler, RequestHandler } from 'express'
import type { Context } from '../context.ts'
import { sendProblem } from './problem.ts'

/** The end of an app: answers a request that no route took, or whose route threw. */
export function unanswered({ events }: Pick<Context, 'events'>): [RequestHandler, ErrorRequestHandler] {
  return [
    (_request, response) => sendProblem(response, { status: 404, code: 'not_found', message: 'no such route' }),
    (error, _request, response, _next) => {
      const isClients = error.status >= 400 && error.status < 500
      if (!isClients) events.emit('failed', null, error)
      if (response.headersSent) response.destroy()
      else if (isClients) sendProblem(response, { status: error.status, code: 'malformed', message: error.message })
      else sendProblem(response, { status: 500, code: 'internal', message: 'the server failed' })
    },
  ]
}
