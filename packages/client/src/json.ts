import type { Json } from '@symphony/protocol'
import { SymphonyError } from './errors.ts'

export type JsonObject = { [key: string]: Json }

const utf8 = new TextEncoder()

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false
  // Object.prototype differs between frames, so the test is the length of the prototype chain.
  const prototype = Object.getPrototypeOf(value)
  return prototype === null || Object.getPrototypeOf(prototype) === null
}

export function kindOf(value: unknown): string {
  return (typeof value === 'object' && value?.constructor?.name) || typeof value
}

/** A replacer that refuses what JSON would drop or empty, such as a function or a `Map`. */
export function plainOnly(key: string, value: unknown): unknown {
  if (value === null || Array.isArray(value) || isPlainObject(value)) return value
  if (/^(string|number|boolean|undefined)$/.test(typeof value)) return value
  throw new Error(`${key ? `"${key}"` : 'it'} is of type ${kindOf(value)}`)
}

/** Encodes presence or an event as UTF-8 JSON, and throws if it is not JSON or is over `maxBytes`. */
export function encodeJson(
  what: 'presence' | 'event',
  value: unknown,
  maxBytes: number,
  replacer?: typeof plainOnly,
): Uint8Array {
  let bytes: Uint8Array
  try {
    if (value === undefined) throw new Error('it is undefined')
    bytes = utf8.encode(JSON.stringify(value, replacer))
  } catch (cause) {
    throw new SymphonyError('unshareable_value', `The ${what} must be JSON: ${(cause as Error).message}`, { cause })
  }
  if (bytes.length <= maxBytes) return bytes
  throw new SymphonyError(
    `${what}_too_large`,
    `The ${what} takes ${bytes.length} bytes, and the limit is ${maxBytes}. Put large data in the document.`,
  )
}
