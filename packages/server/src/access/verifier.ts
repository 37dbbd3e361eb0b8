import { webcrypto } from 'node:crypto'
import { type Claims, claimsProblem, MAX_SKEW_SECONDS, MAX_TOKEN_LENGTH } from '@symphony/protocol'
import { errors, type JWTPayload, jwtVerify } from 'jose'
import { Refusal } from '../errors.ts'
import type { Clock } from '../ports.ts'

export function tokenExpired(): Refusal {
  return new Refusal('token_expired', 'the token has expired')
}

/** Refusals are logged, so none quotes a token, or an error of `jose`, which may hold parts of one. */
function badToken(problem: string): Refusal {
  return new Refusal('bad_token', `bad token: ${problem}`)
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof errors.JWTExpired) return tokenExpired()
  if (error instanceof errors.JWTClaimValidationFailed) return badToken(`its "${error.claim}" is not valid`)
  return badToken('it is not an HS256 JWT')
}

function importKey(secret: string): Promise<webcrypto.CryptoKey> {
  return webcrypto.subtle.importKey('raw', Buffer.from(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['verify'])
}

/** What a token says, and the secret that signed it. */
interface Verified {
  claims: Claims
  secret: string
}

/** Gives a function that reads a token signed with any of the secrets and valid now, or throws a Refusal. */
export function createVerifier(
  secrets: readonly string[],
  clock: Pick<Clock, 'date'>,
): (token: string) => Promise<Verified> {
  const keys = Promise.all(secrets.map(async (secret) => ({ secret, key: await importKey(secret) })))

  async function readSigned(token: string): Promise<{ payload: JWTPayload; secret: string }> {
    // The tolerance is for `nbf`. `exp` gets none.
    const options = { algorithms: ['HS256'], currentDate: new Date(clock.date()), clockTolerance: MAX_SKEW_SECONDS }
    for (const { secret, key } of await keys) {
      try {
        return { payload: (await jwtVerify(token, key, options)).payload, secret }
      } catch (error) {
        if (!(error instanceof errors.JWSSignatureVerificationFailed)) throw refusalOf(error)
      }
    }
    throw badToken("it is not signed with this server's secret")
  }

  return async (token) => {
    if (token.length > MAX_TOKEN_LENGTH) throw badToken(`it is longer than ${MAX_TOKEN_LENGTH} characters`)
    const { payload, secret } = await readSigned(token)
    const nowSeconds = clock.date() / 1000
    if (payload.exp !== undefined && payload.exp <= nowSeconds) throw tokenExpired()
    const problem = claimsProblem(payload)
    if (problem) throw badToken(problem)
    const claims = payload as Claims
    if (claims.iat > nowSeconds + MAX_SKEW_SECONDS) {
      throw badToken(`"iat" is more than ${MAX_SKEW_SECONDS} s ahead of the server's clock`)
    }
    return { claims, secret }
  }
}
