// What stands between the dashboard and the other sites that a browser has open.
import { checkLoopback } from '@symphony/server/internal'
import type { Request, RequestHandler } from 'express'
import { Failure } from './problem.ts'

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
]

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'cache-control': 'no-store',
}

export const strictHeaders: RequestHandler = (_request, response, next) => {
  response.set(HEADERS)
  next()
}

export const loopbackOnly: RequestHandler = (request, _response, next) => {
  checkLoopback(request.headers)
  next()
}

/** Each proxy appends to such a header, so the first value is the browser's side. */
function forwarded(request: Request, header: string): string | undefined {
  return request.get(header)?.split(',')[0]?.trim().toLowerCase()
}

/** Whether the browser's own connection has TLS, wherever that ends. */
export function isSecure(request: Request): boolean {
  const schemes = ['x-forwarded-proto', 'cloudfront-forwarded-proto'].map((header) => forwarded(request, header))
  return request.secure || schemes.includes('https') || (request.get('origin')?.startsWith('https:') ?? false)
}

function isSameOrigin(request: Request): boolean {
  const origin = request.get('origin') ?? ''
  if (!URL.canParse(origin)) return false
  // The browser's own verdict, which no page can set, holds even behind a proxy that rewrites Host.
  const site = request.get('sec-fetch-site')
  if (site !== undefined) return site === 'same-origin'
  const { host, protocol } = new URL(origin)
  if (isSecure(request) && protocol !== 'https:') return false
  return host === forwarded(request, 'host') || host === forwarded(request, 'x-forwarded-host')
}

export const sameOriginWrites: RequestHandler = (request, _response, next) => {
  if (request.method === 'GET' || request.method === 'HEAD' || isSameOrigin(request)) return next()
  throw new Failure(403, 'cross_origin', "a write needs the dashboard's own address as its Origin")
}
