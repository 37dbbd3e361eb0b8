import type { IncomingHttpHeaders } from 'node:http'
import { Refusal } from '../support/errors.ts'

const LOOPBACK = /^(([a-z\d-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i

/**
 * Any page that a developer has open can send requests to their loopback. Origin gives such a page away, and Host
 * does where its name was made to resolve to this machine. @throws Refusal
 */
export function checkLoopback({ host = '', origin }: IncomingHttpHeaders): void {
  if (!LOOPBACK.test(host)) throw refusal('Host')
  if (origin !== undefined && !LOOPBACK.test(origin.replace(SCHEME, ''))) throw refusal('Origin')
}

function refusal(header: string): Refusal {
  return new Refusal('forbidden', `a development server answers only when ${header} is a loopback address`)
}
