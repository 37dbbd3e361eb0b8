import { expect, onTestFinished, test, vi } from 'vitest'
import { Logins } from './logins.ts'

test('a token that is known to be revoked cannot log in anew while the sync servers are down', async () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const logins = new Logins({ haveRevoked: vi.fn().mockResolvedValueOnce(true).mockResolvedValue(false) })
  const token = { sub: 'ops', iat: 1, exp: Date.now() / 1000 + 60 }
  expect(await logins.holds({ ...token, jti: 'first' })).toBe(false)
  vi.advanceTimersByTime(10_000)
  expect(await logins.holds({ ...token, jti: 'second' })).toBe(false)
  expect(await logins.holds({ ...token, iat: 2, jti: 'third' })).toBe(true)
})
