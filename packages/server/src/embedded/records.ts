import { SAMPLE_MS, startOfStep } from '../catalog/periods.ts'
import { viewOf } from '../catalog/reader.ts'
import type { Clock } from '../ports.ts'
import { decodeCursor, pageOf } from '../records/cursor.ts'
import { RevocationCache } from '../records/revocation-cache.ts'
import type { Catalog, Inventory, PageQuery, Records, Revocations, Versions } from '../records.ts'
import type { Database } from './database.ts'
import type { NameRange } from './name-range.ts'

type Calendar = Pick<Clock, 'date'>

export async function embeddedRecords(database: Database, clock: Calendar): Promise<Records> {
  return {
    inventory: inventory(database),
    versions: versions(database),
    revocations: await revocations(database, clock),
    catalog: catalog(database, clock),
  }
}

function rangeOf(list: string, { prefix, cursor, limit }: PageQuery): NameRange {
  return { prefix, after: decodeCursor(list, cursor) ?? '', limit: limit + 1 }
}

function inventory(database: Database): Inventory {
  return {
    async list(query) {
      const found = await database.call('listStored', rangeOf('inventory', query))
      const { items, nextCursor } = pageOf('inventory', found, query.limit, ({ room }) => room)
      return { items: items.filter(({ exists }) => exists).map(({ room }) => room), nextCursor }
    },
  }
}

function versions(database: Database): Versions {
  return {
    write: (life, info, bytes) => database.call('writeVersion', life, info, bytes),
    async list(life, { cursor, limit }) {
      const found = await database.call('listVersions', life, decodeCursor('versions', cursor), limit + 1)
      return pageOf('versions', found, limit, ({ id }) => id)
    },
    read: (life, id) => database.call('readVersion', life, id),
    delete: (life, id) => database.call('deleteVersion', life, id),
    eraseBefore: (life) => database.call('eraseVersionsBefore', life),
  }
}

async function revocations(database: Database, clock: Calendar): Promise<Revocations> {
  const cache = new RevocationCache(clock)
  for (const revocation of await database.call('readRevocations')) cache.add(revocation)
  return {
    async add(revocation) {
      await database.call('addRevocation', revocation, clock.date())
      cache.add(revocation)
    },
    revokedAt: (user, room) => cache.revokedAt(user, room),
  }
}

function catalog(database: Database, clock: Calendar): Catalog {
  let sampledStep = 0
  return {
    async write({ server, rooms, holds }) {
      const now = clock.date()
      const recorded = rooms.map(({ room }) => room)
      const step = startOfStep(now, SAMPLE_MS)
      await Promise.all([
        database.call('recordRooms', rooms),
        database.call('recordHolds', server, holds, recorded, now),
        step !== sampledStep && database.call('takeSample', now),
      ])
      sampledStep = step
    },
    view: viewOf({
      pulse: () => database.call('readPulse', clock.date()),
      samples: (span) => database.call('readSamples', span, clock.date()),
      search: (query) => database.call('searchCatalog', query, clock.date()),
      room: (id) => database.call('readRoom', id, clock.date()),
      points: (id, span) => database.call('readPoints', id, span, clock.date()),
    }),
    async list(query) {
      const found = await database.call('listCatalog', rangeOf('catalog', query), clock.date())
      return pageOf('catalog', found, query.limit, ({ id }) => id)
    },
  }
}
