import type { Context } from '../context.ts'
import type { Cancel } from '../support/clock.ts'
import { Refusal, ServiceError } from '../support/errors.ts'

/** Loaded rooms wait in memory for their checkpoint, so a round takes only so many. */
const MAX_ROOMS_PER_ROUND = 500

/** Checkpoints the journals that dead servers left. Loading such a room and releasing it does all of that. */
export function startSweeping(context: Context, loadAndRelease: (room: string) => Promise<void>): Cancel {
  const { clock, timings, journal, events } = context
  const isRunning = (): boolean => context.phase === 'running'

  async function round(): Promise<void> {
    let swept = 0
    try {
      for await (const name of isRunning() ? journal.abandoned() : []) {
        if (!isRunning()) return
        await loadAndRelease(name).catch((error) => {
          if (!(error instanceof Refusal)) throw error
        })
        if (++swept === MAX_ROOMS_PER_ROUND) break
      }
    } catch (error) {
      if (!(error instanceof ServiceError)) events.emit('failed', null, error)
    }
    if (isRunning()) cancel = clock.after(timings.sweepMs * (swept === MAX_ROOMS_PER_ROUND ? 0.1 : 1), round)
  }

  let cancel = clock.after(timings.sweepMs * clock.random(), round)
  return () => cancel()
}
