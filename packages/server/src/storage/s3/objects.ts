import type { Readable } from 'node:stream'
import { DeleteObjectCommand, GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from '@aws-sdk/client-s3'
import { type Service, transferMs } from '../../support/service.ts'
import { isNamed, retryOnReset, statusOf } from '../aws.ts'
import type { Bucket } from './bucket.ts'

const DEADLINE_MS = 3000
const LIST_DEADLINE_MS = 5000

/** The most that S3 lists at once. */
export const MAX_KEYS = 1000

interface StoredObject {
  /** Its ETag. */
  version: string
  bytes: Uint8Array
}

interface Listing {
  objects: Array<{ key: string; sizeBytes: number }>
  more: boolean
}

/** Another write came first (412), is under way (409), or the expected object is gone (404, but not the bucket). */
function isLostRace(error: unknown): boolean {
  const status = statusOf(error)
  return status === 412 || status === 409 || (status === 404 && isNamed(error, 'NoSuchKey'))
}

/** A bucket's objects. Each method is one request with a deadline, and rejects with a ServiceError. */
export class Objects {
  readonly #bucket: Bucket
  readonly #service: Service

  constructor(bucket: Bucket, service: Service) {
    this.#bucket = bucket
    this.#service = service
  }

  /** Gives null only if S3 is sure that there is none, and 'unchanged' if its version is `known`. */
  get(key: string): Promise<StoredObject | null>
  get(key: string, known: string | null): Promise<StoredObject | 'unchanged' | null>
  async get(key: string, known: string | null = null): Promise<StoredObject | 'unchanged' | null> {
    const { client, name } = this.#bucket
    const command = new GetObjectCommand({ Bucket: name, Key: key, IfNoneMatch: known ?? undefined })
    const found = await this.#service.callAborting(DEADLINE_MS, async (abortSignal) => {
      try {
        const answer = await retryOnReset(() => client.send(command, { abortSignal }))
        const { ETag: version, ContentLength: length, Body: body } = answer
        if (!version || length === undefined) throw new Error('the answer has no ETag or no length')
        return { version, length, body: body as Readable }
      } catch (error) {
        if (known !== null && statusOf(error) === 304) return 'unchanged'
        // Nothing else means that there is none: not a 403, a missing bucket, or some proxy's 404.
        if (isNamed(error, 'NoSuchKey')) return null
        throw error
      }
    })
    if (found === null || found === 'unchanged') return found
    return { version: found.version, bytes: await this.#service.readBody(DEADLINE_MS, found.body, found.length) }
  }

  /** Only for a write that may be repeated. */
  async put(key: string, bytes: Uint8Array): Promise<void> {
    const { client, name } = this.#bucket
    const command = new PutObjectCommand({ Bucket: name, Key: key, Body: bytes })
    await this.#service.callAborting(DEADLINE_MS + transferMs(bytes.length), (abortSignal) =>
      retryOnReset(() => client.send(command, { abortSignal })),
    )
  }

  /** Writes only if the stored version is `expected` (null: there is none). Gives the new version, else null. */
  putIf(key: string, bytes: Uint8Array, expected: string | null): Promise<string | null> {
    const { client, name } = this.#bucket
    const condition = expected === null ? { IfNoneMatch: '*' } : { IfMatch: expected }
    const command = new PutObjectCommand({ Bucket: name, Key: key, Body: bytes, ...condition })
    return this.#service.callAborting(DEADLINE_MS + transferMs(bytes.length), async (abortSignal) => {
      try {
        // Never sent again: it could lose against itself.
        const { ETag: version } = await client.send(command, { abortSignal })
        if (!version) throw new Error('the answer has no ETag')
        return version
      } catch (error) {
        if (isLostRace(error)) return null
        throw error
      }
    })
  }

  async delete(key: string): Promise<void> {
    const { client, name } = this.#bucket
    const command = new DeleteObjectCommand({ Bucket: name, Key: key })
    await this.#service.callAborting(DEADLINE_MS, (abortSignal) =>
      retryOnReset(() => client.send(command, { abortSignal })),
    )
  }

  /** In the order of the keys. */
  list({ prefix, after, limit }: { prefix: string; after?: string; limit: number }): Promise<Listing> {
    const { client, name } = this.#bucket
    const MaxKeys = Math.min(limit, MAX_KEYS)
    const command = new ListObjectsV2Command({ Bucket: name, Prefix: prefix, StartAfter: after, MaxKeys })
    return this.#service.callAborting(LIST_DEADLINE_MS, async (abortSignal) => {
      const { Contents = [], IsTruncated = false } = await retryOnReset(() => client.send(command, { abortSignal }))
      // There is no key to go on from, and calling it the end would leave objects out.
      if (IsTruncated && Contents.length === 0) throw new Error('a listing was cut short before its first key')
      return { objects: Contents.map(({ Key = '', Size = 0 }) => ({ key: Key, sizeBytes: Size })), more: IsTruncated }
    })
  }
}
