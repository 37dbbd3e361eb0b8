import { Refusal } from '../errors.ts'
import type { Limits } from '../limits.ts'
import type { Clock } from '../ports.ts'
import { type Contents, GuardedDocument } from './document.ts'

/** Checks a room's initial content as any edit is checked, on a scratch document. */
export function checkInitialContent(update: Uint8Array, limits: Limits, clock: Clock): Contents {
  const scratch = new GuardedDocument<'creator'>(limits, clock, {
    changed(): void {},
    dropped(): void {},
    broken(): void {},
  })
  const { refusal } = scratch.accept(update, 'creator')
  if (refusal || scratch.parked.length > 0) {
    throw new Refusal('malformed', 'initial content depends on updates that it does not hold')
  }
  return scratch.contents()
}
