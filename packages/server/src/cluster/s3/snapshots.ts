import type { Readable } from 'node:stream'
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import type { Snapshots, StoredSnapshot } from '../../ports.ts'
import type { Service } from '../../util/service.ts'
import { againIfReset, isNamed, statusOf } from '../aws.ts'
import { readBody } from '../body.ts'
import { callAborting, transferMs } from '../deadline.ts'
import type { Bucket } from './bucket.ts'
import { snapshotKey } from './keys.ts'

const DEADLINE_MS = 3000

/** Another write came first (412), is under way (409), or the expected snapshot is gone (404, but not the bucket). */
function isLostRace(error: unknown): boolean {
  const status = statusOf(error)
  return status === 412 || status === 409 || (status === 404 && isNamed(error, 'NoSuchKey'))
}

/** One object a room. Its ETag is its version. */
export class S3Snapshots implements Snapshots {
  readonly #bucket: Bucket
  readonly #service: Service

  constructor(bucket: Bucket, service: Service) {
    this.#bucket = bucket
    this.#service = service
  }

  async read(room: string, known: string | null): Promise<StoredSnapshot | 'unchanged' | null> {
    const { client, name } = this.#bucket
    const command = new GetObjectCommand({ Bucket: name, Key: snapshotKey(room), IfNoneMatch: known ?? undefined })
    const found = await callAborting(this.#service, DEADLINE_MS, async (abortSignal) => {
      try {
        const answer = await againIfReset(() => client.send(command, { abortSignal }))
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
    return { version: found.version, bytes: await readBody(this.#service, DEADLINE_MS, found.body, found.length) }
  }

  write(room: string, bytes: Uint8Array, expected: string | null): Promise<string | null> {
    const { client, name } = this.#bucket
    const condition = expected === null ? { IfNoneMatch: '*' } : { IfMatch: expected }
    const command = new PutObjectCommand({ Bucket: name, Key: snapshotKey(room), Body: bytes, ...condition })
    return callAborting(this.#service, DEADLINE_MS + transferMs(bytes.length), async (abortSignal) => {
      try {
        const { ETag: version } = await client.send(command, { abortSignal })
        if (!version) throw new Error('the answer has no ETag')
        return version
      } catch (error) {
        if (isLostRace(error)) return null
        throw error
      }
    })
  }
}
