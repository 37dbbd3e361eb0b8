import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../errors.ts'
import type { Gate, Grant } from './gate.ts'

/** The grant that an open connection has after presenting a fresh token. @throws Refusal */
export async function renew(gate: Gate, held: Grant, token: string, room: string): Promise<Grant> {
  const fresh = await gate.authorize(token, room)
  if (fresh.user !== held.user) throw new Refusal('forbidden', 'the new token is for another user')
  // What was synced, counted as saved and shown to the others all rests on the old ones.
  if (fresh.access !== held.access || !isDeepStrictEqual(fresh.info, held.info)) {
    throw new Refusal('restarting', 'access or info has changed: connect again')
  }
  if (!fresh.term || !held.term) return fresh
  // A renewal must not carry a connection past a revocation that has yet to reach it.
  const grant = { ...fresh, term: { ...fresh.term, authorizedAt: held.term.authorizedAt } }
  const refusal = gate.lapseOf(grant, room)
  if (refusal) throw refusal
  return grant
}
