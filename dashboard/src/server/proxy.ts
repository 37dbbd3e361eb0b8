import { pipeline } from 'node:stream/promises'
import { PROBLEM_TYPE } from '@symphony/server/internal'
import express, { type Request, type RequestHandler, Router } from 'express'
import { z } from 'zod'
import { roomName } from './catalog.ts'
import { checked, Failure } from './problem.ts'
import { visitorOf } from './session.ts'
import type { SyncServers } from './sync.ts'

/** All that the pages may ask of the sync servers, by path below a room. */
const ALLOWED: Record<string, Array<'get' | 'post' | 'delete'>> = {
  '': ['get', 'delete'],
  '/json': ['get'],
  '/doc': ['get'],
  '/presence': ['get'],
  '/versions': ['get', 'post'],
  '/versions/:id': ['delete'],
  '/versions/:id/json': ['get'],
  '/versions/:id/doc': ['get'],
  '/versions/:id/restore': ['post'],
}
const REQUEST_HEADERS = ['content-type', 'if-none-match']
const ANSWER_HEADERS = ['content-type', 'etag', 'retry-after', 'symphony-generation']
const MAX_REQUESTS_AT_ONCE = 200
const MAX_BODY_BYTES = 16 * 1024
const ANSWER_TIMEOUT_MS = 20_000
const TRANSFER_TIMEOUT_MS = 300_000

const parameters = z.object({
  room: roomName,
  // Never dots alone, which would lead to another route.
  id: z
    .string()
    .regex(/^[\w-][\w.~-]{0,199}$/, 'not the id of a version')
    .default(''),
})

function pathOf(request: Request, below: string): string {
  const { room, id } = checked(parameters, request.params)
  const query = /\?.*/.exec(request.url)?.[0] ?? ''
  return `/api/rooms/${encodeURIComponent(room)}${below.replace(':id', id)}${query}`
}

function unreachable(cause?: unknown): never {
  throw new Failure(502, 'sync_unreachable', 'the sync servers do not answer', { cause })
}

function checkAnswer({ ok, status, headers }: Response): void {
  // Passed on, it would read as the end of the user's own login.
  if (status === 401) {
    throw new Failure(502, 'sync_refused', "the sync servers refuse the dashboard's token: give both the same secret")
  }
  // Anything else is the page of a balancer that has no server.
  if (!ok && status !== 304 && !headers.get('content-type')?.startsWith(PROBLEM_TYPE)) unreachable()
}

export function proxyRoutes(sync: SyncServers): Router {
  let requests = 0

  const forward =
    (below: string): RequestHandler =>
    async (request, response) => {
      const path = pathOf(request, below)
      if (requests >= MAX_REQUESTS_AT_ONCE) {
        throw new Failure(
          503,
          'unavailable',
          `the dashboard is at its limit of ${MAX_REQUESTS_AT_ONCE} requests at once`,
        )
      }
      const headers = new Headers()
      for (const name of REQUEST_HEADERS) if (request.get(name)) headers.set(name, request.get(name) ?? '')
      const cancel = new AbortController()
      response.once('close', () => cancel.abort())
      let deadline = setTimeout(() => cancel.abort(), ANSWER_TIMEOUT_MS)
      requests++
      try {
        const method = request.method === 'HEAD' ? 'GET' : request.method
        const init = { method, headers, body: request.body, signal: cancel.signal }
        const answer = await sync.request(path, visitorOf(response).login, init).catch(unreachable)
        checkAnswer(answer)
        clearTimeout(deadline)
        deadline = setTimeout(() => response.destroy(), TRANSFER_TIMEOUT_MS)
        response.status(answer.status)
        for (const [name, value] of answer.headers) if (ANSWER_HEADERS.includes(name)) response.setHeader(name, value)
        // A failure on either side destroys the response, so half a document never passes for a whole one.
        await pipeline((answer.body ?? []) as Iterable<Uint8Array>, response).catch(() => response.destroy())
      } finally {
        requests--
        clearTimeout(deadline)
      }
    }

  const router = Router()
  const body = express.raw({ type: ({ method }) => method === 'POST', limit: MAX_BODY_BYTES })
  for (const [below, methods] of Object.entries(ALLOWED)) {
    for (const method of methods) router[method](`/sync/rooms/:room${below}`, body, forward(below))
  }
  return router
}
