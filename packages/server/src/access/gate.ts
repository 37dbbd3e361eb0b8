import type { IncomingHttpHeaders } from 'node:http'
import { ANONYMOUS, accessTo, type Claims, type Identity } from '@symphony/protocol'
import { Refusal } from '../errors.ts'
import type { Clock } from '../ports.ts'
import type { Revocations } from '../records.ts'
import { checkLoopback } from './loopback.ts'
import { createVerifier, tokenExpired } from './verifier.ts'

export type AuthMode = 'on' | 'off' | 'dev'

/** In milliseconds since 1970. */
export interface Term {
  /** The start of the second in which the token was issued. */
  issuedAt: number
  /** When the connection's first token was presented. */
  authorizedAt: number
  expiresAt: number
}

/** What a connection may do in one room. */
export interface Grant extends Identity {
  /** Null without a token: such a grant never lapses. */
  term: Term | null
}

export interface Gate {
  /** @throws Refusal */
  authorize(token: string | null, room: string): Promise<Grant>
  /** For the HTTP API. `room` is the one that the request is about, if any. @throws Refusal */
  authorizeAdmin(token: string | null, room: string | null): Promise<void>
  /** @throws Refusal for a request that `dev` must not answer. */
  checkOrigin(headers: IncomingHttpHeaders): void
  /** Why a grant no longer holds, or null while it does. */
  lapseOf(grant: Grant, room: string): Refusal | null
}

export interface GateOptions {
  auth: AuthMode
  secrets: readonly string[]
  revocations: Pick<Revocations, 'revokedAt'>
  clock: Clock
}

export const OPEN_GRANT: Grant = { ...ANONYMOUS, term: null }

/** Lets everyone do everything. */
export const openGate: Gate = {
  authorize: async () => OPEN_GRANT,
  authorizeAdmin: async () => {},
  checkOrigin: () => {},
  lapseOf: () => null,
}

export function createGate({ auth, secrets, revocations, clock }: GateOptions): Gate {
  if (auth === 'off') return openGate
  const checkOrigin = auth === 'dev' ? checkLoopback : openGate.checkOrigin
  if (auth === 'dev' && secrets.length === 0) return { ...openGate, checkOrigin }
  const verify = createVerifier(secrets, clock)

  function lapse(user: string, term: Term, room: string | null): Refusal | null {
    const revokedAt = revocations.revokedAt(user, room)
    // A signer's clock may be ahead, so a token that was presented before the revocation can claim to be later.
    if (revokedAt !== null && Math.min(term.issuedAt, term.authorizedAt) <= revokedAt) {
      return new Refusal('forbidden', 'the token was revoked')
    }
    return clock.date() >= term.expiresAt ? tokenExpired() : null
  }

  /** Null for a caller who needs no token and gave none. */
  async function identify(token: string | null, room: string | null): Promise<{ claims: Claims; term: Term } | null> {
    if (!token && auth === 'dev') return null
    if (!token) throw new Refusal('bad_token', 'a token is required')
    const authorizedAt = clock.date()
    const { claims } = await verify(token)
    const term = { issuedAt: Math.floor(claims.iat) * 1000, authorizedAt, expiresAt: claims.exp * 1000 }
    const refusal = lapse(claims.sub, term, room)
    if (refusal) throw refusal
    return { claims, term }
  }

  return {
    async authorize(token, room) {
      const bearer = await identify(token, room)
      if (!bearer) return OPEN_GRANT
      const { claims, term } = bearer
      const access = accessTo(claims, room)
      if (access === 'none') throw new Refusal('forbidden', 'the token gives no access to this room')
      return { user: claims.sub, info: claims.info ?? null, access, term }
    },
    async authorizeAdmin(token, room) {
      const bearer = await identify(token, room)
      if (bearer && !bearer.claims.admin) throw new Refusal('forbidden', 'this needs an admin token')
    },
    checkOrigin,
    lapseOf: ({ user, term }, room) => (user !== null && term ? lapse(user, term, room) : null),
  }
}
