import type { Life, VersionInfo } from '../records.ts'
import { asBuffer } from '../util/bytes.ts'
import type { Sqlite } from './open.ts'

export interface VersionTable {
  reads: {
    listVersions(life: Life, before: string | null, limit: number): VersionInfo[]
    readVersion(life: Life, id: string): { info: VersionInfo; bytes: Uint8Array } | null
  }
  writes: {
    writeVersion(life: Life, info: VersionInfo, bytes: Uint8Array): void
    deleteVersion(life: Life, id: string): boolean
    eraseVersionsBefore(life: Life): void
  }
}

type Row = [id: string, name: string, createdAt: number, sizeBytes: number]

const INFO = 'id, name_json, created_at, size_bytes'
const OF_LIFE = 'FROM versions WHERE room = ? AND generation = ?'
const AFTER_EVERY_ID = '~'

function infoOf([id, name, createdAt, sizeBytes]: Row): VersionInfo {
  return { id, name: JSON.parse(name), createdAt, sizeBytes }
}

export function versionTable(db: Sqlite): VersionTable {
  const list = db.prepare(`SELECT ${INFO} ${OF_LIFE} AND id < ? ORDER BY id DESC LIMIT ?`).raw()
  const select = db.prepare(`SELECT CAST(bytes AS BLOB), ${INFO} ${OF_LIFE} AND id = ?`).raw()
  const insert = db.prepare(`INSERT OR REPLACE INTO versions (room, generation, ${INFO}, bytes) VALUES (?,?,?,?,?,?,?)`)
  const remove = db.prepare(`DELETE ${OF_LIFE} AND id = ?`)
  const erase = db.prepare('DELETE FROM versions WHERE room = ? AND generation < ?')
  return {
    reads: {
      listVersions: ({ room, generation }, before, limit) =>
        (list.all([room, generation, before ?? AFTER_EVERY_ID, limit]) as Row[]).map(infoOf),
      readVersion({ room, generation }, id) {
        const row = select.get([room, generation, id]) as [ArrayBuffer, ...Row] | undefined
        if (!row) return null
        const [bytes, ...info] = row
        return { info: infoOf(info), bytes: new Uint8Array(bytes) }
      },
    },
    writes: {
      writeVersion({ room, generation }, { id, name, createdAt, sizeBytes }, bytes) {
        insert.run([room, generation, id, JSON.stringify(name), createdAt, sizeBytes, asBuffer(bytes)])
      },
      deleteVersion: ({ room, generation }, id) => remove.run([room, generation, id]).changes === 1,
      eraseVersionsBefore({ room, generation }) {
        erase.run([room, generation])
      },
    },
  }
}
