import { createHmac } from 'node:crypto'

export const SECRET = 'a secret for tests with ünïcode in it'

export const nowSeconds = () => Math.floor(Date.now() / 1000)

/** Signs without the library that the server verifies with. By default, for Ada to write in `room`. */
export function sign(claims = {}, { secret = SECRET, alg = 'HS256' } = {}) {
  const payload = { sub: 'ada', iat: nowSeconds(), exp: nowSeconds() + 600, rooms: { room: 'write' }, ...claims }
  const body = [{ alg }, payload].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')
  if (alg === 'none') return `${body}.`
  const hmac = createHmac(alg.replace('HS', 'sha'), secret)
  return `${body}.${hmac.update(body).digest('base64url')}`
}
