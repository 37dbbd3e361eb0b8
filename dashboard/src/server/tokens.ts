import { createHmac, randomUUID } from 'node:crypto'
import { type Claims, claimsProblem, MAX_SKEW_SECONDS, MAX_TOKEN_SECONDS } from '@symphony/protocol'
import { errors, type JWTPayload, jwtVerify, SignJWT } from 'jose'
import { Failure } from './problem.ts'

const API_TOKEN_SECONDS = 300

/** What is kept of an admin token: its user and its term, and an id for this login. */
export type Login = Pick<Claims, 'sub' | 'iat' | 'exp'> & { jti: string }

const nowSeconds = (): number => Date.now() / 1000
const badToken = (problem: string): Failure => new Failure(401, 'bad_token', `bad token: ${problem}`)
const expired = (): Failure => new Failure(401, 'token_expired', 'the token has expired')

const tokenKey = (secret: string): Uint8Array => Buffer.from(secret)
/** With a key of its own, a cookie is no token for the sync servers, and a token is no cookie. */
const cookieKey = (secret: string): Uint8Array => createHmac('sha256', secret).update('dashboard login').digest()

function sign(payload: JWTPayload, key: Uint8Array): Promise<string> {
  return new SignJWT(payload).setProtectedHeader({ alg: 'HS256' }).sign(key)
}

/** @throws Failure */
async function verify(jwt: string, secrets: readonly string[], keyOf: typeof tokenKey) {
  for (const secret of secrets) {
    try {
      // The tolerance is for `nbf`. `exp` gets none.
      const { payload } = await jwtVerify(jwt, keyOf(secret), {
        algorithms: ['HS256'],
        clockTolerance: MAX_SKEW_SECONDS,
      })
      if (payload.exp !== undefined && payload.exp <= nowSeconds()) throw expired()
      return { payload, secret }
    } catch (error) {
      if (error instanceof errors.JWSSignatureVerificationFailed) continue
      if (error instanceof Failure || error instanceof errors.JWTExpired) throw expired()
      throw badToken('it is not an HS256 JWT that is valid now')
    }
  }
  throw badToken("it is not signed with this dashboard's secret")
}

/** The cookie is signed from the token's own secret, so retiring that secret ends both. @throws Failure */
export async function exchange(token: string, secrets: readonly string[]): Promise<{ login: Login; cookie: string }> {
  const { payload, secret } = await verify(token, secrets, tokenKey)
  const problem = claimsProblem(payload)
  if (problem) throw badToken(problem)
  const { sub, iat, exp, admin } = payload as Claims
  if (iat > nowSeconds() + MAX_SKEW_SECONDS) throw badToken(`"iat" is more than ${MAX_SKEW_SECONDS} s ahead`)
  if (!admin) throw new Failure(403, 'forbidden', 'this needs an admin token')
  // A signer's clock may be ahead, and a revocation from now on must still cover this login.
  const login = { sub, iat: Math.min(iat, Math.floor(nowSeconds())), exp, jti: randomUUID() }
  return { login, cookie: await sign(login, cookieKey(secret)) }
}

export function readCookie(cookie: string, secrets: readonly string[]): Promise<Login | null> {
  return verify(cookie, secrets, cookieKey).then(
    ({ payload }) => payload as Login,
    () => null,
  )
}

/** For the sync servers. It has the login's user and `iat`, so whatever revokes the one revokes the other. */
export function apiToken({ sub, iat }: Login, secret: string): Promise<string> {
  const exp = Math.min(nowSeconds() + API_TOKEN_SECONDS, iat + MAX_TOKEN_SECONDS)
  return sign({ sub, iat, exp, admin: true }, tokenKey(secret))
}
