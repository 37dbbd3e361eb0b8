import { Reader } from './reader.ts'
import { type Field, pack } from './writer.ts'

/** One client's entry in a y-protocols awareness update. `state` is UTF-8 JSON; `null` says that the client left. */
export interface AwarenessEntry {
  clientId: number
  clock: number
  state: Uint8Array
}

export function encodeAwareness(entries: readonly AwarenessEntry[]): Uint8Array {
  const fields: Field[] = [entries.length]
  for (const { clientId, clock, state } of entries) fields.push(clientId, clock, state)
  return pack(fields)
}

export function decodeAwareness(update: Uint8Array): AwarenessEntry[] {
  const reader = new Reader(update)
  const entries: AwarenessEntry[] = []
  for (let left = reader.count(); left > 0; left--) {
    entries.push({ clientId: reader.uint(), clock: reader.uint(), state: reader.block() })
  }
  reader.end()
  return entries
}
