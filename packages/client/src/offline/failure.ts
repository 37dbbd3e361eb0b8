import { SymphonyError } from '../errors.ts'

/** How long to wait for IndexedDB, or for the code that uses it. A room then goes on without its copy. */
const TIMEOUT_MS = 5_000

export function offlineFailed(cause: unknown): SymphonyError {
  return new SymphonyError('offline_failed', `The offline copy cannot be used: ${cause}`, { cause })
}

/** Runs `work` with a timeout, since a frozen tab can block IndexedDB for ever. Any failure is `offline_failed`. */
export function withTimeout<Value>(work: () => Promise<Value>, timeoutMs: number = TIMEOUT_MS): Promise<Value> {
  let timer: ReturnType<typeof setTimeout>
  return new Promise<Value>((resolve, reject) => {
    timer = setTimeout(reject, timeoutMs, 'It does not answer.')
    work().then(resolve, reject)
  })
    .catch((cause) => Promise.reject(offlineFailed(cause)))
    .finally(() => clearTimeout(timer))
}
