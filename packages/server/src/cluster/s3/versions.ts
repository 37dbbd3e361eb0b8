import pLimit from 'p-limit'
import { decodeCursor, encodeCursor } from '../../records/cursor.ts'
import { isVersionId, type Life, type Page, type PageQuery, type VersionInfo, type Versions } from '../../records.ts'
import { MAX_KEYS, type Objects } from './objects.ts'
import { lifeFolder, roomFolder, versionKey, versionOfKey, versionPrefix } from './version-keys.ts'

const LIST = 'versions'
const DELETES_AT_ONCE = 16

/** One object a version. */
export class S3Versions implements Versions {
  readonly #objects: Objects

  constructor(objects: Objects) {
    this.#objects = objects
  }

  write(life: Life, info: VersionInfo, bytes: Uint8Array): Promise<void> {
    return this.#objects.put(versionKey(life, info), bytes)
  }

  async list(life: Life, { cursor, limit }: Omit<PageQuery, 'prefix'>): Promise<Page<VersionInfo>> {
    const prefix = lifeFolder(life)
    const place = decodeCursor(LIST, cursor)
    const after = place === null ? undefined : prefix + place
    const { objects, more } = await this.#objects.list({ prefix, after, limit })
    const items = objects.flatMap(({ key }) => versionOfKey(life, key) ?? [])
    const last = more ? objects.at(-1) : undefined
    return { items, nextCursor: last ? encodeCursor(LIST, last.key.slice(prefix.length)) : null }
  }

  async read(life: Life, id: string): Promise<{ info: VersionInfo; bytes: Uint8Array } | null> {
    const found = await this.#find(life, id)
    if (!found) return null
    const stored = await this.#objects.get(found.key)
    return stored && { info: found.info, bytes: stored.bytes }
  }

  async delete(life: Life, id: string): Promise<boolean> {
    const found = await this.#find(life, id)
    if (found) await this.#objects.delete(found.key)
    return found !== null
  }

  async eraseBefore(life: Life): Promise<void> {
    const prefix = roomFolder(life.room)
    const kept = lifeFolder(life)
    const limit = pLimit(DELETES_AT_ONCE)
    let after: string | undefined
    do {
      const { objects, more } = await this.#objects.list({ prefix, after, limit: MAX_KEYS })
      const old = objects.map(({ key }) => key).filter((key) => key < kept)
      // One by one, since S3-compatible stores disagree on the checksum that a batch needs.
      await limit.map(old, (key) => this.#objects.delete(key)).finally(() => limit.clearQueue())
      after = more && old.length === objects.length ? old.at(-1) : undefined
    } while (after !== undefined)
  }

  async #find(life: Life, id: string): Promise<{ key: string; info: VersionInfo } | null> {
    if (!isVersionId(id)) return null
    const { objects } = await this.#objects.list({ prefix: versionPrefix(life, id), limit: 1 })
    const key = objects[0]?.key
    const info = key && versionOfKey(life, key)
    return info ? { key, info } : null
  }
}
