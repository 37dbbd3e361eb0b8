import { foldedName } from '../catalog/folding.ts'
import type { CatalogRoom, RoomRecord } from '../records.ts'
import { connectionsSql } from './hold-table.ts'
import { IN_NAME_RANGE, type NameRange, rangeParameters } from './name-range.ts'
import type { Sqlite } from './open.ts'

export interface CatalogTable {
  reads: { listCatalog(range: NameRange, now: number): CatalogRoom[] }
  writes: { recordRooms(records: RoomRecord[]): void }
}

export function catalogTable(db: Sqlite): CatalogTable {
  const select = db.prepare(`SELECT room AS id, ${connectionsSql('catalog.room', '?4')} AS connections,
      size_bytes AS sizeBytes, created_at AS createdAt, updated_at AS updatedAt
    FROM catalog WHERE NOT deleted AND ${IN_NAME_RANGE}`)
  const upsert = db.prepare(`INSERT INTO catalog (room, generation, deleted, size_bytes, created_at, updated_at, folded)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
    ON CONFLICT DO UPDATE SET generation = ?2, deleted = ?3, size_bytes = ?4, created_at = ?5, updated_at = ?6, folded = ?7
    WHERE (?2, NOT ?3, ?6) >= (generation, NOT deleted, updated_at)`)
  return {
    reads: { listCatalog: (range, now) => select.all([...rangeParameters(range), now]) as CatalogRoom[] },
    writes: {
      recordRooms(records) {
        for (const { room, generation, deleted, sizeBytes, createdAt, updatedAt } of records) {
          upsert.run([room, generation, Number(deleted), sizeBytes, createdAt, updatedAt, foldedName(room)])
        }
      },
    },
  }
}
