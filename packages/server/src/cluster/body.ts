import { addAbortSignal, type Readable } from 'node:stream'
import type { Service } from '../util/service.ts'
import { callAborting, transferMs } from './deadline.ts'

/** Reads a response of a stated length, in `baseMs` plus the time that its size needs. @throws ServiceError */
export function readBody(service: Service, baseMs: number, body: Readable, length: number): Promise<Uint8Array> {
  return callAborting(service, baseMs + transferMs(length), async (abortSignal) => {
    const bytes = Buffer.concat(await addAbortSignal(abortSignal, body).toArray())
    if (bytes.length !== length) throw new Error(`the answer has ${bytes.length} of ${length} bytes`)
    return bytes
  })
}
