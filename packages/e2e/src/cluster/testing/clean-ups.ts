export type Defer = (cleanUp: () => unknown) => void

/** Runs what was deferred, last first, and then throws the first failure. What is deferred after that runs at once. */
export function cleanUps() {
  const deferred: (() => unknown)[] = []
  let isOver = false
  const defer: Defer = (cleanUp) => void (isOver ? cleanUp() : deferred.push(cleanUp))

  async function cleanUp() {
    const failures: unknown[] = []
    while (deferred.length > 0) await (async () => deferred.pop()())().catch((error) => failures.push(error))
    isOver = true
    if (failures.length > 0) throw failures[0]
  }

  return { defer, cleanUp }
}
