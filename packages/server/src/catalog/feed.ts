import { every, within } from '../clock.ts'
import { ServiceError } from '../errors.ts'
import type { Catalog, Vitals } from '../records.ts'
import type { Hub } from '../room/hub.ts'
import { listenTo } from '../util/listeners.ts'
import { Holds } from './holds.ts'
import { Meter } from './meter.ts'
import { PendingRecords } from './pending-records.ts'

/** With a dashboard that reads each second, a change shows within two. */
const REPORT_MS = 750
/** Of rooms, and of holds, in one report. */
export const BATCH = 500
/** Well short of the time after which the catalog counts a server as gone. */
const SILENCE_MS = 10_000
const STOP_MS = 2000

/** Keeps the catalog level with this server's rooms. An edit costs one entry in a set. `address` is read at each report. */
export function startCatalogFeed(
  hub: Hub,
  catalog: Catalog,
  server: { id: string; address: string },
): { stop(): Promise<void> } {
  const { clock, events } = hub.context
  const records = new PendingRecords()
  const holds = new Holds(hub.registry)
  const meter = new Meter(clock)
  const startedAt = clock.date()
  const edited = new Set<string>()
  let state: 'running' | 'leaving' | 'stopped' = 'running'
  let reporting: Promise<void> | null = null
  let stopping: Promise<void> | undefined
  let reportedAt = clock.now()

  function record(room: string): void {
    const replica = hub.registry.peek(room)?.replica
    if (replica?.exists) records.add({ ...replica.facts, deleted: false })
  }

  /** Tells whether more may be waiting. */
  async function writeBatch(vitals: Vitals): Promise<boolean> {
    const leaving = state === 'leaving'
    const batch = { rooms: records.oldest(BATCH), holds: leaving ? [] : holds.take(BATCH) }
    try {
      await catalog.write({ server: { id: server.id, leaving, vitals }, ...batch })
    } catch (error) {
      holds.retell(batch.holds)
      if (!(error instanceof ServiceError)) events.emit('failed', null, error)
      return false
    }
    records.written(batch.rooms)
    if (clock.now() - reportedAt > SILENCE_MS) holds.retell([])
    reportedAt = clock.now()
    return batch.rooms.length === BATCH || batch.holds.length === BATCH
  }

  /** Even with no news, since a report is what keeps this server's connections counted. */
  async function report(): Promise<void> {
    for (const room of edited) record(room)
    edited.clear()
    const vitals = { address: server.address, startedAt, draining: hub.isDraining, ...meter.read() }
    for (let more = true; more && state !== 'stopped'; ) more = await writeBatch(vitals)
  }

  function recordDeleted(room: string, generation: number): void {
    records.add({ room, generation, deleted: true, sizeBytes: 0, createdAt: 0, updatedAt: clock.date() })
  }

  const stopListening = listenTo(events, {
    // A loaded room is recorded at once, as it may be gone again before the next report.
    loaded: record,
    edited(room) {
      edited.add(room)
      meter.edited()
    },
    saved: (tookMs) => meter.saved(tookMs),
    checkpointed: (facts) => records.add({ ...facts, deleted: false }),
    deleted: recordDeleted,
    foundDeleted: recordDeleted,
    unloaded(room) {
      edited.delete(room)
      holds.release(room)
    },
  })
  const stopReporting = every(clock, REPORT_MS, () => {
    reporting ??= report().finally(() => {
      reporting = null
    })
  })

  async function leave(): Promise<void> {
    state = 'leaving'
    stopReporting()
    stopListening()
    // One at a time, or an earlier report could land after the last and bring the server back.
    await within(clock, STOP_MS, Promise.resolve(reporting).then(report), () => {})
    state = 'stopped'
  }

  return { stop: () => (stopping ??= leave()) }
}
