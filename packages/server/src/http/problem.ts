import { STATUS_CODES } from 'node:http'
import type { Response } from 'express'

export const PROBLEM_TYPE = 'application/problem+json'

/** An error as RFC 9457 has it, with a stable `code`. */
export interface Problem {
  title: string
  status: number
  code: string
  detail: string
  /** The parameter or field that is wrong. */
  field?: string
}

export interface Failure {
  status: number
  code: string
  message: string
  field?: string
}

export function problemOf({ status, code, message, field }: Failure): Problem {
  return { title: STATUS_CODES[status] ?? 'Error', status, code, detail: message, field }
}

export function sendProblem(response: Response, failure: Failure): void {
  response.status(failure.status).type(PROBLEM_TYPE).json(problemOf(failure))
}
