import { SymphonyError } from './error.ts'

export const BYTES_TYPE = 'application/octet-stream'

/** A response that has been read to its end. */
export interface Answer {
  status: number
  headers: Headers
  body: Uint8Array
}

function objectIn({ body }: Answer): Record<string, unknown> | null {
  try {
    const value = JSON.parse(new TextDecoder().decode(body))
    return typeof value === 'object' ? value : null
  } catch {
    return null
  }
}

/** A balancer's error page, or another site's, must not pass for a document or for "saved". */
function foreign({ status }: Answer): SymphonyError {
  return new SymphonyError('bad_response', `the answer, with status ${status}, is not a Symphony server's`, { status })
}

export function errorOf(answer: Answer): SymphonyError {
  const { code, detail, field } = objectIn(answer) ?? {}
  if (typeof code !== 'string' || typeof detail !== 'string') return foreign(answer)
  return new SymphonyError(code, detail, {
    status: answer.status,
    field: typeof field === 'string' ? field : undefined,
  })
}

export function asJson<Value>(answer: Answer): Value {
  const value = objectIn(answer)
  if (!value) throw foreign(answer)
  return value as Value
}

export function asBytes(answer: Answer): Uint8Array {
  if (!answer.headers.get('content-type')?.startsWith(BYTES_TYPE)) throw foreign(answer)
  return answer.body
}

export function asNothing(answer: Answer): void {
  if (answer.status !== 204) throw foreign(answer)
}
