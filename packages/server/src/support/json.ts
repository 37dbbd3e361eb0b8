import { decodeText, parseJson } from '@symphony/protocol'
import { MAX_VALUE_DEPTH } from '../limits.ts'
import { Refusal } from './errors.ts'

export function valueTooDeep(): Refusal {
  return new Refusal('over_limit', `a value is past the nesting limit of ${MAX_VALUE_DEPTH}`)
}

function checkDepth(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return
  if (depth > MAX_VALUE_DEPTH) throw valueTooDeep()
  for (const child of Object.values(value)) checkDepth(child, depth + 1)
}

/** Parses a client's JSON, which must be shallow enough for `JSON.stringify` to write again. */
export function readJson(bytes: Uint8Array): unknown {
  const value = parseJson(decodeText(bytes))
  if (bytes.length > 2 * MAX_VALUE_DEPTH) checkDepth(value, 1)
  return value
}
