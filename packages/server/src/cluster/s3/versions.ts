import type { Readable } from 'node:stream'
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import pLimit from 'p-limit'
import { decodeCursor, encodeCursor } from '../../records/cursor.ts'
import type { Life, Page, PageQuery, VersionInfo, Versions } from '../../records.ts'
import type { Service } from '../../util/service.ts'
import { againIfReset, tolerate } from '../aws.ts'
import { readBody } from '../body.ts'
import { callAborting, transferMs } from '../deadline.ts'
import type { Bucket } from './bucket.ts'
import { listObjects, MAX_KEYS } from './list.ts'
import { isVersionId, lifeFolder, roomFolder, versionKey, versionOfKey, versionPrefix } from './version-keys.ts'

const LIST = 'versions'
const DEADLINE_MS = 3000
const DELETES_AT_ONCE = 16

/** One object a version. */
export class S3Versions implements Versions {
  readonly #bucket: Bucket
  readonly #service: Service

  constructor(bucket: Bucket, service: Service) {
    this.#bucket = bucket
    this.#service = service
  }

  async write(life: Life, info: VersionInfo, bytes: Uint8Array): Promise<void> {
    const { client, name } = this.#bucket
    const command = new PutObjectCommand({ Bucket: name, Key: versionKey(life, info), Body: bytes })
    // Repeating this write does no harm.
    await callAborting(this.#service, DEADLINE_MS + transferMs(bytes.length), (abortSignal) =>
      againIfReset(() => client.send(command, { abortSignal })),
    )
  }

  async list(life: Life, { cursor, limit }: Omit<PageQuery, 'prefix'>): Promise<Page<VersionInfo>> {
    const prefix = lifeFolder(life)
    const place = decodeCursor(LIST, cursor)
    const after = place === null ? undefined : prefix + place
    const { objects, more } = await listObjects(this.#bucket, this.#service, { prefix, after, limit })
    const items = objects.flatMap(({ key }) => versionOfKey(life, key) ?? [])
    const last = more ? objects.at(-1) : undefined
    return { items, nextCursor: last ? encodeCursor(LIST, last.key.slice(prefix.length)) : null }
  }

  async read(life: Life, id: string): Promise<{ info: VersionInfo; bytes: Uint8Array } | null> {
    const found = await this.#find(life, id)
    if (!found) return null
    const { client, name } = this.#bucket
    const command = new GetObjectCommand({ Bucket: name, Key: found.key })
    const answer = await callAborting(this.#service, DEADLINE_MS, (abortSignal) =>
      againIfReset(() => client.send(command, { abortSignal })).catch(tolerate('NoSuchKey')),
    )
    if (!answer) return null
    const bytes = await readBody(this.#service, DEADLINE_MS, answer.Body as Readable, answer.ContentLength ?? 0)
    return { info: found.info, bytes }
  }

  async delete(life: Life, id: string): Promise<boolean> {
    const found = await this.#find(life, id)
    if (found) await this.#remove(found.key)
    return found !== null
  }

  async eraseBefore(life: Life): Promise<void> {
    const prefix = roomFolder(life.room)
    const kept = lifeFolder(life)
    const limit = pLimit(DELETES_AT_ONCE)
    let after: string | undefined
    do {
      const { objects, more } = await listObjects(this.#bucket, this.#service, { prefix, after, limit: MAX_KEYS })
      const old = objects.map(({ key }) => key).filter((key) => key < kept)
      // One by one, since S3-compatible stores disagree on the checksum that a batch needs.
      await limit.map(old, (key) => this.#remove(key)).finally(() => limit.clearQueue())
      after = more && old.length === objects.length ? old.at(-1) : undefined
    } while (after !== undefined)
  }

  async #find(life: Life, id: string): Promise<{ key: string; info: VersionInfo } | null> {
    if (!isVersionId(id)) return null
    const { objects } = await listObjects(this.#bucket, this.#service, { prefix: versionPrefix(life, id), limit: 1 })
    const key = objects[0]?.key
    const info = key && versionOfKey(life, key)
    return info ? { key, info } : null
  }

  async #remove(key: string): Promise<void> {
    const { client, name } = this.#bucket
    const command = new DeleteObjectCommand({ Bucket: name, Key: key })
    await callAborting(this.#service, DEADLINE_MS, (abortSignal) =>
      againIfReset(() => client.send(command, { abortSignal })),
    )
  }
}
