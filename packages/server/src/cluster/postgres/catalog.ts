import type { Logger } from 'pino'
import { viewOf } from '../../catalog/reader.ts'
import { decodeCursor, pageOf } from '../../records/cursor.ts'
import type { Catalog, CatalogRoom, Page, PageQuery, Report } from '../../records.ts'
import { Database } from './database.ts'
import { isSampleDue, takeSample } from './history.ts'
import { postgresReader, readRooms } from './reader.ts'
import { releaseHolds, removeDeadServers, touchServer, writeChanges, writeHolds, writeRooms } from './writes.ts'

const LIST = 'catalog'

export interface PostgresCatalog extends Catalog {
  close(): Promise<void>
}

/**
 * Connects, and migrates, only when it is used. While Postgres is down, or has the schema of a newer release, calls
 * reject with a `ServiceError` and the reason is logged once.
 * @throws StartError if the URL is not one of Postgres
 */
export function openPostgresCatalog(url: string, logger: Logger): PostgresCatalog {
  const database = new Database(url, logger)
  /** By server, then by room. Reports carry only changes, and a server that was long cut off finds its rows gone. */
  const held = new Map<string, Map<string, number>>()

  function remember({ server, holds }: Report): Map<string, number> {
    const all = held.get(server.id) ?? new Map<string, number>()
    for (const { room, connections } of holds) {
      if (connections === null) all.delete(room)
      else all.set(room, connections)
    }
    if (server.leaving) held.delete(server.id)
    else held.set(server.id, all)
    return all
  }

  return {
    async write(report: Report): Promise<void> {
      const { server, rooms, holds } = report
      const all = remember(report)
      const changed = new Map(holds.map(({ room, connections }) => [room, connections]))
      const isDue = await database.transact(async (client) => {
        const wasKnown = await touchServer(client, server)
        await writeRooms(client, rooms)
        if (server.leaving) await releaseHolds(client, server.id)
        else await writeHolds(client, server.id, wasKnown ? changed : all)
        await writeChanges(client, server.id, new Set([...rooms, ...holds].map(({ room }) => room)))
        await removeDeadServers(client)
        return isSampleDue(client)
      })
      // Apart, so that no room stays locked meanwhile.
      if (isDue) await database.transact(takeSample)
    },

    async list({ prefix, cursor, limit }: PageQuery): Promise<Page<CatalogRoom>> {
      const after = decodeCursor(LIST, cursor) ?? ''
      // No name has one, and Postgres takes none.
      if ((prefix + after).includes('\0')) return { items: [], nextCursor: null }
      const found = await database.transact((client) => readRooms(client, { prefix, after, limit: limit + 1 }))
      return pageOf(LIST, found, limit, ({ id }) => id)
    },

    view: viewOf(postgresReader(database)),
    close: () => database.close(),
  }
}
