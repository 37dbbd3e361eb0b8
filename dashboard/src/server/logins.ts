import type { SyncServers } from './sync.ts'
import type { Login } from './tokens.ts'

const RECHECK_MS = 5000
const MAX_REMEMBERED = 10_000

/** Knows which logins have ended before their time, by a logout or a revocation. */
export class Logins {
  readonly #sync: SyncServers
  readonly #verdicts = new Map<string, { ended: Promise<boolean>; until: number }>()

  constructor(sync: SyncServers) {
    this.#sync = sync
  }

  async holds(login: Login): Promise<boolean> {
    if (Date.now() >= login.exp * 1000) return false
    const last = this.#verdicts.get(login.jti)
    if (last && performance.now() < last.until) return !(await last.ended)
    // What has ended stays ended, also while the sync servers are down.
    const ended = Promise.resolve(last?.ended).then((already) => already || this.#sync.haveRevoked(login))
    this.#remember(login, ended)
    return !(await ended)
  }

  end(login: Login): void {
    this.#remember(login, Promise.resolve(true))
  }

  #remember({ jti }: Login, ended: Promise<boolean>): void {
    this.#verdicts.delete(jti)
    this.#verdicts.set(jti, { ended, until: performance.now() + RECHECK_MS })
    const [oldest = ''] = this.#verdicts.keys()
    if (this.#verdicts.size > MAX_REMEMBERED) this.#verdicts.delete(oldest)
  }
}
