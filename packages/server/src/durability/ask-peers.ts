import type { Context } from '../context.ts'
import { decodeHandover, type Handover } from './handover-format.ts'

const MAX_ASKED = 3

/**
 * Asks a few of the room's live holders for it. 'silent' means that a holder may have edits that no store has;
 * 'nobody' that none is known, which is also the answer while the directory is down.
 */
export async function askPeers({ peers, clock }: Context, room: string): Promise<Handover | 'silent' | 'nobody'> {
  const holders = await peers.holders(room).catch(() => [])
  let outcome: 'silent' | 'nobody' = 'nobody'
  for (let asked = 0; asked < MAX_ASKED; asked++) {
    const [holder] = holders.splice(Math.floor(clock.random() * holders.length), 1)
    if (!holder) break
    try {
      const bytes = await peers.fetch(holder, room)
      if (bytes) return decodeHandover(bytes)
    } catch {
      outcome = 'silent'
    }
  }
  return outcome
}
