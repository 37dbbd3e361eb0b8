// Deletes rooms and creates them again. A room's generation is stored in its snapshot. Deleting replaces that with a
// tombstone of the next generation, and creating the room again replaces the tombstone. A compaction starts a
// generation too, so a room's life is named by its first one.
import { backoffMs } from '@symphony/protocol'
import type { Context } from '../context.ts'
import { decodeEntry, encodeEntry } from '../storage/formats/entry.ts'
import {
  type Contents,
  decodeSnapshot,
  EMPTY_UPDATE,
  encodeSnapshot,
  firstGenerationOf,
  type Snapshot,
} from '../storage/formats/snapshot.ts'
import type { JournalEntry } from '../storage/interfaces.ts'
import { randomId } from '../support/clock.ts'
import { ServiceError } from '../support/errors.ts'
import { lostTooManyRaces } from './snapshot-sync.ts'

const WRITE_TRIES = 8
/** About half a minute in all. By then every holder has compared the snapshot for itself. */
const ANNOUNCE_TRIES = 25

export async function readSnapshot(
  { snapshots }: Context,
  room: string,
): Promise<{ snapshot: Snapshot; version: string } | null> {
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
    const stored = await readSnapshot(context, room)
    const replacement = next(stored?.snapshot ?? null)
    if (!replacement) return null
    const version = await context.snapshots.write(room, encodeSnapshot(replacement), stored?.version ?? null)
    if (version !== null) return replacement
  }
  throw lostTooManyRaces()
}

/** The generation in which the stored room was created, or will be if it is deleted. */
export async function storedFirstGeneration(context: Context, room: string): Promise<number> {
  const stored = await readSnapshot(context, room)
  return stored ? firstGenerationOf(stored.snapshot) : 0
}

/** Ends the room that was created in that generation, and gives the next one. Null if it had ended already. */
export async function writeTombstone(context: Context, room: string, firstGeneration: number): Promise<number | null> {
  const empty = { createdAt: 0, updatedAt: 0, state: EMPTY_UPDATE, pending: [], deleted: true }
  const written = await replace(context, room, (stored) => {
    if (stored && firstGenerationOf(stored) > firstGeneration) return null
    return { ...empty, generation: Math.max(stored?.generation ?? 0, firstGeneration) + 1 }
  })
  return written?.generation ?? null
}

/** Creates a deleted room again, and gives its generation. Null if someone else was first. */
export async function recreate(context: Context, room: string, contents: Contents): Promise<number | null> {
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
export async function discardEntries({ journal }: Context, room: string, entries: JournalEntry[]): Promise<void> {
  const last = entries.at(-1)
  if (last) await Promise.allSettled([journal.trim(room, last.id), journal.release(room, last.id)])
}

/** Appends an empty entry of this generation, after which no holder of an older one can save. Gives the whole journal. */
export async function markGeneration(
  { journal, clock }: Context,
  room: string,
  generation: number,
  flags: number,
): Promise<JournalEntry[]> {
  await journal.append(room, encodeEntry({ generation, author: randomId(clock), number: 0, flags, updates: [] }))
  return (await journal.read(room, null)) ?? []
}

/**
 * Tells the holders of older generations to close, and erases what those left in the journal.
 * If the journal is down, this resolves all the same and goes on trying for a while.
 */
export async function announceGeneration(
  context: Context,
  room: string,
  generation: number,
  failures = 0,
): Promise<void> {
  const { clock } = context
  try {
    const entries = await markGeneration(context, room, generation, 0)
    const firstLive = entries.findIndex(({ payload }) => {
      const entry = decodeEntry(payload)
      return entry.generation > generation || (entry.generation === generation && entry.number > 0)
    })
    await discardEntries(context, room, firstLive < 0 ? entries : entries.slice(0, firstLive))
  } catch (error) {
    if (!(error instanceof ServiceError)) context.events.emit('failed', room, error)
    else if (failures < ANNOUNCE_TRIES && context.phase !== 'stopped') {
      const again = (): Promise<void> => announceGeneration(context, room, generation, failures + 1)
      clock.after(backoffMs(failures, 100, 2000, clock.random()), again)
    }
  }
}
