// A room's generation lives in its snapshot. Deleting writes a tombstone with the next one, and creating fills that.
import { backoffMs, randomId } from '../clock.ts'
import type { Context } from '../context.ts'
import { type Contents, EMPTY_UPDATE } from '../document/document.ts'
import { ServiceError } from '../errors.ts'
import type { JournalEntry } from '../ports.ts'
import { decodeEntry, encodeEntry } from './entry-format.ts'
import { outraced } from './keeper.ts'
import { decodeSnapshot, encodeSnapshot, type Snapshot } from './snapshot-format.ts'

const WRITE_TRIES = 8
/** About half a minute in all. By then every holder has compared the snapshot for itself. */
const ANNOUNCE_TRIES = 25

async function read({ snapshots }: Context, room: string): Promise<{ snapshot: Snapshot; version: string } | null> {
  const stored = await snapshots.read(room, null)
  return stored && stored !== 'unchanged' ? { snapshot: decodeSnapshot(stored.bytes), version: stored.version } : null
}

/** Replaces the stored snapshot with what `next` makes of it, and gives that. Null leaves it as it is. */
async function replace(
  context: Context,
  room: string,
  next: (stored: Snapshot | null) => Snapshot | null,
): Promise<Snapshot | null> {
  for (let tries = 0; tries < WRITE_TRIES; tries++) {
    const stored = await read(context, room)
    const replacement = next(stored?.snapshot ?? null)
    if (!replacement) return null
    const version = await context.snapshots.write(room, encodeSnapshot(replacement), stored?.version ?? null)
    if (version !== null) return replacement
  }
  throw outraced()
}

/** The generation that the store has for the room. */
export async function storedGeneration(context: Context, room: string): Promise<number> {
  return (await read(context, room))?.snapshot.generation ?? 0
}

/** Ends that generation of the room. False if it had ended already. */
export async function bury(context: Context, room: string, generation: number): Promise<boolean> {
  const empty = { createdAt: 0, updatedAt: 0, state: EMPTY_UPDATE, parked: [] }
  const tombstone = { ...empty, generation: generation + 1, deleted: true }
  return (
    (await replace(context, room, (stored) => ((stored?.generation ?? 0) > generation ? null : tombstone))) !== null
  )
}

/** Gives a deleted room its next life, and tells its generation. Null if someone else was first. */
export async function revive(context: Context, room: string, contents: Contents): Promise<number | null> {
  const now = context.clock.date()
  const dates = { createdAt: now, updatedAt: now }
  const snapshot = await replace(context, room, (stored) =>
    stored?.deleted ? { ...contents, ...dates, generation: stored.generation, deleted: false } : null,
  )
  if (!snapshot) return null
  const { generation } = snapshot
  context.events.emit('checkpointed', { room, generation, ...dates, sizeBytes: contents.state.length })
  return generation
}

/** Drops entries from the journal's start that nobody needs. If it fails, a sweep does it. */
export async function discard({ journal }: Context, room: string, entries: readonly JournalEntry[]): Promise<void> {
  const last = entries.at(-1)
  if (!last) return
  await Promise.allSettled([journal.trim(room, last.id), journal.release(room, last.id)])
}

/**
 * Tells the holders of older generations to close, and erases what those left in the journal.
 * If the journal is down, this resolves all the same and goes on trying for a while.
 */
export async function announce(context: Context, room: string, generation: number, failures = 0): Promise<void> {
  const { journal, clock } = context
  try {
    await journal.append(room, encodeEntry({ generation, author: randomId(clock), number: 0, news: 0, updates: [] }))
    const entries = (await journal.read(room, null)) ?? []
    const firstLive = entries.findIndex(({ payload }) => {
      const entry = decodeEntry(payload)
      return entry.generation > generation || (entry.generation === generation && entry.number > 0)
    })
    await discard(context, room, firstLive < 0 ? entries : entries.slice(0, firstLive))
  } catch (error) {
    if (!(error instanceof ServiceError)) context.events.emit('failed', room, error)
    else if (failures < ANNOUNCE_TRIES && !context.isStopped) {
      const again = (): Promise<void> => announce(context, room, generation, failures + 1)
      clock.after(backoffMs(clock, failures, 100, 2000), again)
    }
  }
}
