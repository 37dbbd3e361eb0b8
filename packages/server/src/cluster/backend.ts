import type { Backend } from '../backend.ts'
import { StartError } from '../errors.ts'
import { authority } from '../http/listen.ts'
import { type Limits, MiB } from '../limits.ts'
import type { ClusterOptions, Config } from '../options.ts'
import { defaultAdvertiseHost } from './advertise.ts'
import { Directory } from './dynamodb/directory.ts'
import { openTable } from './dynamodb/table.ts'
import { PeerClient } from './peer/client.ts'
import { peerRoutes } from './peer/routes.ts'
import { openRedisJournal } from './redis/journal.ts'
import { openBucket } from './s3/bucket.ts'
import { S3Snapshots } from './s3/snapshots.ts'

/** A handover repeats the edits that are on their way, and a room that was filled on several servers is over its limit. */
function maxHandoverBytes({ documentBytes, messageBytes }: Limits): number {
  return 2 * (documentBytes + messageBytes) + 16 * MiB
}

/** Names everything that is wrong, so that one start shows it all. */
function startFailure(results: PromiseSettledResult<unknown>[]): unknown {
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []))
  const messages = new Set(errors.map((error) => error.message))
  return errors.find((error) => !(error instanceof StartError)) ?? new StartError([...messages].join('; '))
}

/** The journal on Redis, snapshots on S3, and the directory on DynamoDB. @throws StartError */
export async function openCluster(cluster: ClusterOptions, config: Config): Promise<Backend> {
  const { redisUrl, s3Bucket, dynamodbTable, createResources = false } = cluster
  const { secrets, logger } = config
  const [secret] = secrets
  if (!secret) throw new StartError('a cluster also needs secret')
  const opening = [
    openRedisJournal(redisUrl, logger),
    openBucket(s3Bucket, createResources),
    openTable(dynamodbTable, createResources),
    config.advertiseHost ?? defaultAdvertiseHost(config.host),
  ] as const

  async function disconnect(): Promise<void> {
    const [journal, bucket, table] = opening
    const closing = [bucket, table].map(async (resource) => (await resource).client.destroy())
    await Promise.allSettled([journal.then((opened) => opened.close()), ...closing])
  }

  const [journal, bucket, table, host] = await Promise.all(opening).catch(async () => {
    const results = await Promise.allSettled(opening)
    await disconnect()
    throw startFailure(results)
  })
  const directory = new Directory(table, logger)
  const client = new PeerClient(secret, maxHandoverBytes(config.limits), logger)
  return {
    journal,
    snapshots: new S3Snapshots(bucket, logger),
    peers: {
      holders: (room) => directory.holders(room),
      fetch: (peer, room) => client.fetch(peer, room),
      register: (room) => directory.register(room),
      deregister: (room) => directory.deregister(room),
    },
    membership: {
      routes: (handOver) => peerRoutes(directory.id, secrets, handOver),
      async join(internalPort: number): Promise<void> {
        const address = authority(host, internalPort)
        await directory.join(address)
        logger.info({ server: directory.id, address }, 'joined the cluster')
      },
    },
    async close(): Promise<void> {
      await directory.leave()
      client.close()
      await disconnect()
    },
  }
}
