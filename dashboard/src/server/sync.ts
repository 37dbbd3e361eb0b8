import { apiToken, type Login } from './tokens.ts'

const PROBE_TIMEOUT_MS = 2000

/** The sync servers' HTTP API. */
export class SyncServers {
  readonly #base: string
  readonly #secret: string | undefined

  constructor(url: string, secret: string | undefined) {
    const { origin, pathname } = new URL(url.replace(/^ws/i, 'http'))
    this.#base = origin + pathname.replace(/\/+$/, '')
    this.#secret = secret
  }

  async request(path: string, login: Login | null, init: RequestInit): Promise<Response> {
    const headers = new Headers(init.headers)
    if (login && this.#secret) headers.set('authorization', `Bearer ${await apiToken(login, this.#secret)}`)
    return fetch(this.#base + path, { ...init, headers, redirect: 'manual' })
  }

  async areUp(): Promise<boolean> {
    return (await this.#probe('/readyz', null))?.status === 'ready'
  }

  /** False too while they cannot say: an outage is when the dashboard is needed most. */
  async haveRevoked(login: Login): Promise<boolean> {
    // A token is checked before the method is, so this gets 403 or 405 and touches no store.
    return (await this.#probe('/api/revocations', login))?.code === 'forbidden'
  }

  #probe(path: string, login: Login | null): Promise<{ status?: unknown; code?: unknown } | null> {
    return this.request(path, login, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
      .then((answer) => answer.json())
      .catch(() => null)
  }
}
