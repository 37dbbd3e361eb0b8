import { decodeRoomName } from '@symphony/protocol'
import { type ErrorRequestHandler, type Request, Router } from 'express'
import type { Gate } from '../access/gate.ts'
import { Refusal, refusalFor, ServiceError, UnreadableError } from '../errors.ts'
import { type Failure, sendProblem } from '../http/problem.ts'
import type { Records } from '../records.ts'
import type { Hub } from '../room/hub.ts'
import { ApiError, badField } from './errors.ts'
import { createRoutes, type Method } from './handlers.ts'

/** Each may hold a body and a room in memory. */
const MAX_REQUESTS_AT_ONCE = 1000
/** Bodies in memory at once, in messages of the largest size. */
const MAX_BODIES_AT_ONCE = 16

function bearerOf({ headers }: Request): string | null {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1] ?? null
}

/** Null for a bug. */
function failureOf(error: unknown): Failure | null {
  if (error instanceof ApiError) return error
  if (error instanceof URIError) return badField('room', 'must be percent-encoded')
  if (error instanceof ServiceError) return new Refusal('unavailable', error.message)
  if (error instanceof UnreadableError) return { status: 500, code: 'unreadable', message: error.message }
  return refusalFor(error)
}

/** The HTTP API, for admins. */
export function createApi(hub: Hub, gate: Gate, records: Records): Router {
  const router = Router({ caseSensitive: true })
  const { messageBytes } = hub.context.limits
  let requests = 0
  let bodyBytes = 0

  router.use(async (request, response, next) => {
    response.set({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' })
    gate.checkOrigin(request.headers)
    const room = /^\/rooms\/([^/]+)/.exec(request.path)?.[1]
    await gate.authorizeAdmin(bearerOf(request), room === undefined ? null : decodeRoomName(room))
    if (hub.isDraining) throw new Refusal('restarting', 'the server is restarting')
    if (requests >= MAX_REQUESTS_AT_ONCE) {
      throw new Refusal('unavailable', `the server is at its limit of ${MAX_REQUESTS_AT_ONCE} requests at once`)
    }
    next()
  })

  for (const [path, handlers] of Object.entries(createRoutes(hub, records))) {
    const route = router.route(path)
    for (const [method, handle] of Object.entries(handlers)) {
      route[method as Method](async (request, response) => {
        const { 'content-length': declared = 0, 'transfer-encoding': isOpenEnded } = request.headers
        const bytes = isOpenEnded ? messageBytes : Math.min(Number(declared), messageBytes)
        if (bodyBytes + bytes > MAX_BODIES_AT_ONCE * messageBytes) {
          throw new Refusal('unavailable', 'the server is at its limit of request bodies in memory')
        }
        requests++
        bodyBytes += bytes
        await handle(request, response).finally(() => {
          requests--
          bodyBytes -= bytes
        })
      })
    }
    const allow = Object.keys(handlers).join(', ').toUpperCase()
    route.all((_request, response) => {
      response.setHeader('allow', allow)
      throw new ApiError(405, 'method_not_allowed', `this route takes ${allow}`)
    })
  }

  const onError: ErrorRequestHandler = (error, _request, response, next) => {
    const failure = failureOf(error)
    if (!failure || response.headersSent) return next(error)
    if (failure.status === 401) response.setHeader('www-authenticate', 'Bearer')
    if (failure.status === 503) response.setHeader('retry-after', '1')
    sendProblem(response, failure)
  }
  return router.use(onError)
}
