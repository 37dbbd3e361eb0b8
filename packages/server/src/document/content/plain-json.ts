import { asBuffer } from '../../support/bytes.ts'

export type JsonObject = Record<string, unknown>

/** Sets a field whose name a user chose. */
export function put(object: JsonObject, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true })
}

/** Copies a plain value, and replaces what JSON lacks. One frame a level, so the deepest value fits on the stack. */
export function plainJson(value: unknown): unknown {
  if (typeof value === 'bigint') return value.toString()
  if (typeof value === 'number') return Number.isFinite(value) ? value : null
  if (typeof value !== 'object' || value === null) return value ?? null
  if (value instanceof Uint8Array) return asBuffer(value).toString('base64')
  if (Array.isArray(value)) {
    const list: unknown[] = []
    for (const element of value) list.push(plainJson(element))
    return list
  }
  const object: JsonObject = {}
  for (const key of Object.keys(value)) {
    const field = (value as JsonObject)[key]
    if (field !== undefined) put(object, key, plainJson(field))
  }
  return object
}
