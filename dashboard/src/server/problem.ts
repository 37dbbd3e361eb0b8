import { Refusal, sendProblem } from '@symphony/server/internal'
import type { ErrorRequestHandler } from 'express'
import type { Logger } from 'pino'
import type { z } from 'zod'

/** An expected failure, whose message the user may read. */
export class Failure extends Error {
  readonly status: number
  readonly code: string

  constructor(status: number, code: string, detail: string, options?: ErrorOptions) {
    super(detail, options)
    this.status = status
    this.code = code
  }
}

/** The cause stays in the log: it may name hosts and users of the database. */
export function catalogUnreachable(cause?: unknown): Failure {
  return new Failure(503, 'catalog_unreachable', 'the catalog does not answer', { cause })
}

/** @throws Failure that names the first field which is wrong. */
export function checked<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input)
  if (result.success) return result.data
  const [issue] = result.error.issues
  throw new Failure(400, 'malformed', `${issue?.path.join('.') || 'body'}: ${issue?.message}`)
}

export function answerFailures(logger: Logger): ErrorRequestHandler {
  function failureOf(error: { status?: number }): Failure | Refusal {
    if (error instanceof Failure || error instanceof Refusal) return error
    const { status = 500 } = error
    // Express's own messages are not passed on, since they quote the body, which may be a token.
    if (status === 413) return new Failure(status, 'over_limit', 'the body is too large')
    if (status >= 400 && status < 500) return new Failure(status, 'malformed', 'the address or the body cannot be read')
    logger.error({ err: error }, 'the dashboard failed')
    return new Failure(500, 'internal', 'the dashboard failed')
  }

  return (error, _request, response, _next) => {
    if (response.headersSent) return void response.destroy()
    const failure = failureOf(error)
    if (failure.cause) logger.debug({ err: failure.cause }, failure.message)
    sendProblem(response, failure)
  }
}
