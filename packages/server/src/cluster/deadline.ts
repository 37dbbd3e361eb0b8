import { addAbortSignal, type Readable } from 'node:stream'
import { MiB } from '../limits.ts'
import type { Service } from '../util/service.ts'

/** A transfer that is slower than this has stalled. */
const SLOWEST_BYTES_PER_SECOND = 2 * MiB

export function transferMs(bytes: number): number {
  return Math.floor((1000 * bytes) / SLOWEST_BYTES_PER_SECOND)
}

/** A call whose request is aborted when it fails, so that a hung service collects no sockets. @throws ServiceError */
export async function callAborting<T>(
  service: Service,
  deadlineMs: number,
  work: (abortSignal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  try {
    return await service.call(deadlineMs, () => work(controller.signal))
  } catch (error) {
    controller.abort()
    throw error
  }
}

/** Reads a response of a stated length, in `baseMs` plus the time that its size needs. @throws ServiceError */
export function readBody(service: Service, baseMs: number, body: Readable, length: number): Promise<Uint8Array> {
  return callAborting(service, baseMs + transferMs(length), async (abortSignal) => {
    const bytes = Buffer.concat(await addAbortSignal(abortSignal, body).toArray())
    if (bytes.length !== length) throw new Error(`the answer has ${bytes.length} of ${length} bytes`)
    return bytes
  })
}
