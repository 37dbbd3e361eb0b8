import { expect, test } from 'vitest'
import { urlWithPassword } from './password.ts'

test.each(['plain', ' p@ss:/?#%41+&=\\日本 '])('the password %j arrives as it was given', (postgresPassword) => {
  const postgresUrl = 'postgres://ada@db:5432/rooms?sslmode=verify-full'
  const url = new URL(urlWithPassword({ postgresUrl, postgresPassword }, 'postgres'))
  expect(decodeURIComponent(url.password)).toBe(postgresPassword)
  url.password = ''
  expect(url.href).toBe(postgresUrl)
})

test.each([
  [undefined, /^SYMPHONY_REDIS_PASSWORD needs SYMPHONY_REDIS_URL$/],
  ['redis://:old@cache', /^SYMPHONY_REDIS_URL has a password already: remove it, or SYMPHONY_REDIS_PASSWORD$/],
])('a password beside the URL %s is refused, and not shown', (redisUrl, message) => {
  expect(() => urlWithPassword({ redisUrl, redisPassword: 'new' }, 'redis')).toThrow(message)
})
