import type { SyncServers } from './sync.ts'
import type { Login } from './tokens.ts'

const RECHECK_MS = 5000
const MAX_REMEMBERED = 10_000

function forgetOldest(remembered: Set<string> | Map<string, unknown>): void {
  const [oldest = ''] = remembered.keys()
  if (remembered.size > MAX_REMEMBERED) remembered.delete(oldest)
}

/** Knows which logins have ended before their time, by a logout or a revocation. */
export class Logins {
  readonly #sync: SyncServers
  readonly #loggedOut = new Set<string>()
  /** By token, not by login, so that a revoked token cannot log in anew while the sync servers are down. */
  readonly #verdicts = new Map<string, { revoked: Promise<boolean>; until: number }>()

  constructor(sync: SyncServers) {
    this.#sync = sync
  }

  async holds(login: Login): Promise<boolean> {
    if (Date.now() >= login.exp * 1000 || this.#loggedOut.has(login.jti)) return false
    const token = `${login.iat} ${login.sub}`
    const last = this.#verdicts.get(token)
    if (last && performance.now() < last.until) return !(await last.revoked)
    const revoked = Promise.resolve(last?.revoked).then((already) => already || this.#sync.haveRevoked(login))
    this.#verdicts.delete(token)
    forgetOldest(this.#verdicts.set(token, { revoked, until: performance.now() + RECHECK_MS }))
    return !(await revoked)
  }

  end({ jti }: Login): void {
    forgetOldest(this.#loggedOut.add(jti))
  }
}
