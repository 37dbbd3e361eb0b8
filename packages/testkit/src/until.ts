import { setTimeout as sleep } from 'node:timers/promises'

const INTERVAL_MS = 20

/** Waits until `check` gives something truthy, and returns it. For code that has no `expect.poll`. */
export async function until<T>(what: string, check: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs
  for (;;) {
    const result = await check()
    if (result) return result
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs} ms in vain for ${what}`)
    await sleep(INTERVAL_MS)
  }
}
