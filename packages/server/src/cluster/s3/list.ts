import { ListObjectsV2Command } from '@aws-sdk/client-s3'
import type { Service } from '../../util/service.ts'
import { againIfReset } from '../aws.ts'
import { callAborting } from '../deadline.ts'
import type { Bucket } from './bucket.ts'

const DEADLINE_MS = 5000

/** The most that S3 gives at once. */
export const MAX_KEYS = 1000

export interface Listing {
  objects: Array<{ key: string; sizeBytes: number }>
  more: boolean
}

/** One request, in the order of the keys. @throws ServiceError */
export function listObjects(
  { client, name }: Bucket,
  service: Service,
  { prefix, after, limit }: { prefix: string; after?: string; limit: number },
): Promise<Listing> {
  const MaxKeys = Math.min(limit, MAX_KEYS)
  const command = new ListObjectsV2Command({ Bucket: name, Prefix: prefix, StartAfter: after, MaxKeys })
  return callAborting(service, DEADLINE_MS, async (abortSignal) => {
    const { Contents = [], IsTruncated = false } = await againIfReset(() => client.send(command, { abortSignal }))
    // There is no key to go on from, and calling it the end would leave objects out.
    if (IsTruncated && Contents.length === 0) throw new Error('a listing was cut short before its first key')
    return { objects: Contents.map(({ Key = '', Size = 0 }) => ({ key: Key, sizeBytes: Size })), more: IsTruncated }
  })
}
