import { setTimeout as sleep } from 'node:timers/promises'

const MIN_INTERVAL_MS = 20
const MAX_INTERVAL_MS = 200

/** Waits until `check` gives something truthy, and returns it. For code that has no `expect.poll`. */
export async function until<T>(what: string, check: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  const started = performance.now()
  for (;;) {
    const result = await check()
    if (result) return result
    const waitedMs = performance.now() - started
    if (waitedMs > timeoutMs) throw new Error(`Waited ${timeoutMs} ms in vain for ${what}`)
    // Less and less often, or on a busy machine the checks would slow down what they wait for.
    await sleep(Math.min(MIN_INTERVAL_MS + waitedMs / 20, MAX_INTERVAL_MS))
  }
}
