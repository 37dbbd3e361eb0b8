// Compares updates by their ranges of clocks, without building a document.
import * as Y from 'yjs'
import { KiB } from '../limits.ts'
import { type ClockRange, ClockRanges } from './clock-ranges.ts'
import { type Clocks, MAX_WRITERS, tooManyWriters } from './measure.ts'
import { parseUpdate } from './parse-update.ts'

/** A smaller update is given whole, since cutting it gains little. */
const CUT_FROM_BYTES = KiB

/**
 * Updates with all that `updates` have and `stored` lacks, and perhaps more; none if it lacks nothing.
 * Deletions are compared too, since they do not move a state vector.
 */
export function missingUpdates(updates: readonly Uint8Array[], stored: readonly Uint8Array[]): Uint8Array[] {
  const [structs, deletions] = [new ClockRanges(), new ClockRanges()]
  const visitor = { struct: structs.add.bind(structs), deletion: deletions.add.bind(deletions) }
  for (const update of stored) parseUpdate(update, visitor)
  const [inserted, deleted] = [structs.joined(), deletions.joined()]

  const missing = updates.filter((update) => {
    let isStored = true
    const checkIn = (ranges: Map<number, ClockRange[]>) => (client: number, clock: number, length: number) => {
      isStored &&= covers(ranges.get(client) ?? [], clock, clock + length)
    }
    parseUpdate(update, { struct: checkIn(inserted), deletion: checkIn(deleted) })
    return !isStored
  })
  const clocks: Clocks = new Map()
  for (const [client, [first]] of inserted) if (first?.[0] === 0) clocks.set(client, first[1])
  const stateVector = Y.encodeStateVector(clocks)
  return missing.map((update) => (update.length < CUT_FROM_BYTES ? update : Y.diffUpdate(update, stateVector)))
}

/** Whether `stored` deletes all that `updates` do. */
export function hasDeletions(updates: readonly Uint8Array[], stored: readonly Uint8Array[]): boolean {
  const struct = (): void => {}
  const deletions = new ClockRanges()
  for (const update of stored) parseUpdate(update, { struct, deletion: deletions.add.bind(deletions) })
  const deleted = deletions.joined()
  let hasAll = true
  const deletion = (client: number, clock: number, length: number): void => {
    hasAll &&= covers(deleted.get(client) ?? [], clock, clock + length)
  }
  for (const update of updates) parseUpdate(update, { struct, deletion })
  return hasAll
}

function covers(ranges: readonly ClockRange[], start: number, end: number): boolean {
  let [low, high] = [0, ranges.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((ranges[middle] as ClockRange)[1] <= start) low = middle + 1
    else high = middle
  }
  const range = ranges[low]
  return range !== undefined && range[0] <= start && end <= range[1]
}

/** The clocks that a document must have reached for all of this update to apply. @throws MalformedError or Refusal */
export function prerequisites(update: Uint8Array): Clocks {
  /** Each writer's last run of structs in the update, and how far the update refers to that writer. */
  const writers = new Map<number, { start: number; end: number; referred: number }>()
  const writerOf = (client: number): { start: number; end: number; referred: number } => {
    const writer = writers.get(client) ?? { start: 0, end: 0, referred: 0 }
    if (writers.set(client, writer).size > 2 * MAX_WRITERS) throw tooManyWriters()
    return writer
  }
  const refer = (client: number, clock: number, length = 1): void => {
    const writer = writerOf(client)
    writer.referred = Math.max(writer.referred, clock + length)
  }
  parseUpdate(update, {
    struct(client: number, clock: number, length: number): void {
      const writer = writerOf(client)
      if (clock > writer.end) writer.start = clock
      writer.end = clock + length
    },
    reference: refer,
    deletion: refer,
  })
  return new Map(
    Array.from(writers, ([client, { start, end, referred }]) => [client, referred > end ? referred : start]),
  )
}
