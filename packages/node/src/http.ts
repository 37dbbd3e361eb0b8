import { type Answer, BYTES_TYPE, errorOf } from './answers.ts'
import { SymphonyError } from './error.ts'

const FIRST_BACKOFF_MS = 200
const MAX_BACKOFF_MS = 5000

export interface Call {
  method?: 'GET' | 'PUT' | 'POST' | 'DELETE'
  query?: [name: string, value: string | number | null | undefined][]
  json?: unknown
  bytes?: Uint8Array
  /** Whether a second arrival does no harm. By default, true of GET alone. */
  repeatable?: boolean
}

export interface HttpOptions {
  base: URL
  token: (() => Promise<string>) | undefined
  timeoutMs: number
  retries: number
}

/** `fetch` says "fetch failed", and keeps the reason in its cause. */
function reasonOf(error: unknown): string {
  const { cause, message } = Object(error)
  return cause?.code ?? cause?.message ?? message
}

function mayRetry({ code, status, cause }: SymphonyError, repeatable: boolean): boolean {
  // A refused connection carried no request.
  if (code === 'unreachable') return repeatable || reasonOf(cause) === 'ECONNREFUSED'
  return repeatable && code !== 'no_catalog' && [429, 502, 503, 504].includes(status ?? 0)
}

function backoffMs(attempt: number): number {
  return Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** attempt) * (0.5 + Math.random() / 2)
}

/** Requests to the HTTP API, each with a deadline that covers its retries and its answer's body. */
export class Http {
  readonly #options: HttpOptions

  constructor(options: HttpOptions) {
    this.#options = options
  }

  async send(path: string, call: Call = {}): Promise<Answer> {
    const { method = 'GET', query = [], repeatable = method === 'GET' } = call
    const url = new URL(path, this.#options.base)
    for (const [name, value] of query) if (value != null && value !== '') url.searchParams.append(name, String(value))
    const request = { method, ...(await this.#contentOf(call)) }
    const deadline = performance.now() + this.#options.timeoutMs

    for (let attempt = 0; ; attempt++) {
      const result = await this.#attempt(url, request, deadline)
      if (!(result instanceof SymphonyError)) return result
      const pauseMs = backoffMs(attempt)
      const isLast = attempt >= this.#options.retries || performance.now() + pauseMs >= deadline
      if (isLast || !mayRetry(result, repeatable)) throw result
      await new Promise((resolve) => setTimeout(resolve, pauseMs))
    }
  }

  async #contentOf({ json, bytes }: Call): Promise<RequestInit> {
    const headers = new Headers()
    const { token } = this.#options
    if (token) headers.set('authorization', `Bearer ${await token()}`)
    const body = bytes ?? JSON.stringify(json)
    if (body !== undefined) headers.set('content-type', bytes ? BYTES_TYPE : 'application/json')
    return { headers, body: body as BodyInit | undefined }
  }

  async #attempt(url: URL, request: RequestInit, deadline: number): Promise<Answer | SymphonyError> {
    const expiry = new AbortController()
    const timer = setTimeout(() => expiry.abort(), Math.max(0, deadline - performance.now()))
    try {
      // Following a redirect could turn a write into a GET that succeeds.
      const response = await fetch(url, { ...request, redirect: 'manual', signal: expiry.signal })
      const { status, headers } = response
      const answer = { status, headers, body: new Uint8Array(await response.arrayBuffer()) }
      return response.ok ? answer : errorOf(answer)
    } catch (cause) {
      return expiry.signal.aborted
        ? new SymphonyError('timeout', `${url.origin} did not answer within ${this.#options.timeoutMs} ms`)
        : new SymphonyError('unreachable', `cannot reach ${url.origin}: ${reasonOf(cause)}`, { cause })
    } finally {
      clearTimeout(timer)
    }
  }
}
