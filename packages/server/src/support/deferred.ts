export interface Deferred {
  promise: Promise<unknown>
  resolve(value: unknown): void
  reject(error: unknown): void
}

/** As `Promise.withResolvers`, which Node 20 lacks. */
export function deferred(): Deferred {
  let settlers!: Omit<Deferred, 'promise'>
  const promise = new Promise((resolve, reject) => {
    settlers = { resolve, reject }
  })
  return { promise, ...settlers }
}
