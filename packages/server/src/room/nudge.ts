import type { AwarenessEntry } from '@symphony/protocol'
import { awarenessMessage, Packet } from './packet.ts'
import { GONE } from './presence-state.ts'

/**
 * Stock clients remember the clock of everyone they ever saw, and ignore a state that does not beat it, even after
 * a reconnect made them forget that state. Only a state's owner may raise its clock, and does so when told that it left.
 */
export function nudge({ clientId, clock }: AwarenessEntry): Packet {
  return new Packet([awarenessMessage([{ clientId, clock, state: GONE }])])
}
