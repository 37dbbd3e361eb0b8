import type { Context } from '../context.ts'
import { Refusal, ServiceError } from '../errors.ts'
import type { Cancel } from '../ports.ts'
import type { Registry } from './registry.ts'

/** Loaded rooms wait in memory for their checkpoint, so a round takes only so many. */
const MAX_ROOMS_PER_ROUND = 500

/** Checkpoints the journals that dead servers left. Opening such a room and letting it go does all of that. */
export function startSweeping(context: Context, registry: Registry): Cancel {
  const { clock, timings, journal, events } = context
  let stopped = false

  async function sweepRoom(name: string): Promise<void> {
    try {
      const hold = await registry.hold(name, { lingerMs: 0 })
      hold.release()
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
  }

  async function round(): Promise<void> {
    let swept = 0
    try {
      for await (const name of journal.abandoned()) {
        if (stopped) return
        await sweepRoom(name)
        if (stopped || ++swept === MAX_ROOMS_PER_ROUND) break
      }
    } catch (error) {
      if (!(error instanceof ServiceError)) events.emit('failed', null, error)
    }
    if (!stopped) cancel = clock.after(timings.sweepMs * (swept === MAX_ROOMS_PER_ROUND ? 0.1 : 1), round)
  }

  let cancel = clock.after(timings.sweepMs * clock.random(), round)
  return () => {
    stopped = true
    cancel()
  }
}
