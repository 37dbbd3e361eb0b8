import { messageOf } from '../errors.ts'
import { type CatalogTable, catalogTable } from './catalog-table.ts'
import { type HistoryTable, historyTable } from './history-table.ts'
import { type HoldTable, holdTable } from './hold-table.ts'
import { type InventoryQuery, inventoryQuery } from './inventory-query.ts'
import { type JournalTable, journalTable } from './journal-table.ts'
import { pragma, type Sqlite } from './open.ts'
import { type RevocationTable, revocationTable } from './revocation-table.ts'
import { type SnapshotTable, snapshotTable } from './snapshot-table.ts'
import { type VersionTable, versionTable } from './version-table.ts'
import { type ViewQuery, viewQuery } from './view-query.ts'

type Reads = JournalTable['reads'] &
  SnapshotTable['reads'] &
  VersionTable['reads'] &
  RevocationTable['reads'] &
  CatalogTable['reads'] &
  HistoryTable['reads'] &
  ViewQuery &
  InventoryQuery & { pragma(name: string): unknown }
type Writes = JournalTable['writes'] &
  SnapshotTable['writes'] &
  VersionTable['writes'] &
  RevocationTable['writes'] &
  CatalogTable['writes'] &
  HistoryTable['writes'] &
  HoldTable['writes']

/** What the worker can be asked. */
export type Operations = Reads & Writes

export type Request = [name: keyof Operations, ...args: unknown[]]
export type Reply = { value: unknown } | { error: string }

/** Gives a function that answers a batch of requests, with all of its writes in one synced commit. */
export function batchRunner(db: Sqlite): (requests: Request[]) => Reply[] {
  let undos: Array<() => void> = []
  const journal = journalTable(db, (undo) => undos.push(undo))
  const snapshots = snapshotTable(db)
  const versions = versionTable(db)
  const revocations = revocationTable(db)
  const holds = holdTable(db)
  const catalog = catalogTable(db)
  const view = viewQuery(db)
  const history = historyTable(db, view.readCensus)
  const writes: Writes = {
    ...journal.writes,
    ...snapshots.writes,
    ...versions.writes,
    ...revocations.writes,
    ...holds.writes,
    ...catalog.writes,
    ...history.writes,
  }
  const operations: Operations = {
    ...writes,
    ...journal.reads,
    ...snapshots.reads,
    ...versions.reads,
    ...revocations.reads,
    ...catalog.reads,
    ...history.reads,
    ...view,
    ...inventoryQuery(db, journal),
    pragma: (name) => pragma(db, name),
  }

  function run([name, ...args]: Request): Reply {
    return { value: (operations[name] as (...args: unknown[]) => unknown)(...args) }
  }

  function commit(requests: Request[]): Reply[] {
    undos = []
    try {
      db.exec('BEGIN')
      const replies = requests.map(run)
      db.exec('COMMIT')
      return replies
    } catch (error) {
      for (const undo of undos.reverse()) undo()
      if (db.inTransaction) db.exec('ROLLBACK')
      // One write that does not fit must not fail the other rooms' writes.
      return requests.length === 1 ? [{ error: messageOf(error) }] : requests.flatMap((request) => commit([request]))
    }
  }

  function read(request: Request): Reply {
    try {
      return run(request)
    } catch (error) {
      return { error: messageOf(error) }
    }
  }

  return (requests) => {
    const changes = requests.filter(([name]) => name in writes)
    const committed = changes.length > 0 ? commit(changes) : []
    let next = 0
    // Reads come last, so they never show a write that is then rolled back.
    return requests.map((request) => (request[0] in writes ? (committed[next++] as Reply) : read(request)))
  }
}
