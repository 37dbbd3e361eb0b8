import { IDENTITY_FIELD, type Identity, MalformedError } from '@symphony/protocol'
import { KiB } from '../limits.ts'
import { readJson } from '../util/json.ts'

const utf8 = new TextEncoder()

/** The state of a client that has left. */
export const GONE: Uint8Array = utf8.encode('null')

/**
 * Checks a client's awareness state and writes who it is into it, over anything that it claimed.
 * @throws MalformedError or Refusal
 */
export function vouchFor(json: Uint8Array, { user, info, access }: Identity): Uint8Array {
  const state = readJson(json)
  if (state === null) return GONE
  if (typeof state !== 'object' || Array.isArray(state)) throw new MalformedError('a presence state is not an object')
  if (user === null && !(IDENTITY_FIELD in state)) {
    // A view would keep the whole of a large read alive.
    return json.buffer.byteLength > 8 * KiB ? json.slice() : json
  }
  return utf8.encode(
    JSON.stringify({ ...state, ...(info && { user: info }), [IDENTITY_FIELD]: { user, info, access } }),
  )
}
