import { Symphony } from '@symphony/node'
import { CommandError } from '../command-error.ts'
import type { BackupSettings } from '../settings/table.ts'
import { explain, isFatal, isOutage, stop } from './failures.ts'
import { Progress } from './progress.ts'

/** After this many in a row, the server is taken to be gone. */
const MAX_OUTAGES = 16
/** Time for a large document on a slow line, and retries that outlast a restart. */
const PATIENCE = { timeoutMs: 120_000, retries: 6 }

export function connect({ url, secret }: BackupSettings): Symphony {
  try {
    return new Symphony({ url, secret, ...PATIENCE })
  } catch (cause) {
    throw new CommandError((cause as Error).message, { cause })
  }
}

export interface Transfer<Item> {
  /** Begins the summary. */
  verb: string
  total: number
  items: AsyncGenerator<Item>
  concurrency: number
  nameOf(item: Item): string
  /** Gives the bytes that it moved, or the reason why there was nothing to move. */
  move(item: Item): Promise<number | { ignored: string }>
}

export async function count<Item>(
  items: AsyncIterable<Item>,
  counts: (item: Item) => boolean = () => true,
): Promise<number> {
  let total = 0
  for await (const item of items) if (counts(item)) total++
  return total
}

function sizeOf(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} B`
  return bytes < 2 ** 20 ? `${(bytes / 2 ** 10).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`
}

/** Moves a few items at a time and remembers none: a failure is named at once, and shows in the exit status. */
export async function transfer<Item>({ verb, total, items, concurrency, nameOf, move }: Transfer<Item>): Promise<void> {
  const startedAt = performance.now()
  const progress = new Progress(total)
  const tally = { rooms: 0, bytes: 0, skipped: 0, outages: 0 }

  async function moveOne(item: Item): Promise<void> {
    try {
      const outcome = await move(item)
      if (typeof outcome !== 'number') return progress.note(`ignored ${nameOf(item)}: ${outcome.ignored}`)
      tally.rooms++
      tally.bytes += outcome
      tally.outages = 0
    } catch (error) {
      if (isFatal(error)) throw error
      tally.skipped++
      progress.note(`skipped ${nameOf(item)}: ${explain(error)}`)
      tally.outages = isOutage(error) ? tally.outages + 1 : 0
      if (tally.outages >= MAX_OUTAGES) throw error
    }
    progress.step()
  }

  // The workers share one generator, so one that throws ends it for all.
  async function work(): Promise<void> {
    for await (const item of items) await moveOne(item)
  }

  const ends = await Promise.allSettled(Array.from({ length: concurrency }, work))
  const failure = ends.find((end) => end.status === 'rejected')
  progress.clear()
  const rooms = `${tally.rooms} ${tally.rooms === 1 ? 'room' : 'rooms'}`
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1)
  const shortfall = `${tally.skipped > 0 ? `; skipped ${tally.skipped}` : ''}${failure ? '; stopped early' : ''}`
  console.log(`${verb} ${rooms} (${sizeOf(tally.bytes)}) in ${seconds} s${shortfall}`)
  if (failure) stop(failure.reason)
  if (tally.skipped > 0) process.exitCode = 1
}
