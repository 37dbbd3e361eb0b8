import type { Backend } from '../backend.ts'
import { StartError } from '../errors.ts'
import { authority } from '../http/listen.ts'
import { type Limits, MiB } from '../limits.ts'
import type { ClusterOptions, Config } from '../options.ts'
import { Service } from '../util/service.ts'
import { defaultAdvertiseHost } from './advertise.ts'
import { Directory } from './dynamodb/directory.ts'
import { openTable } from './dynamodb/table.ts'
import { ClusterInventory } from './inventory.ts'
import { PeerClient } from './peer/client.ts'
import { newConnectionId } from './peer/connection-id.ts'
import { Forwarder } from './peer/forwarder.ts'
import { peerRoutes } from './peer/routes.ts'
import { openPostgresCatalog } from './postgres/catalog.ts'
import { openRedisJournal } from './redis/journal.ts'
import { ClusterRevocations } from './revocations.ts'
import { openBucket } from './s3/bucket.ts'
import { Objects } from './s3/objects.ts'
import { s3Snapshots } from './s3/snapshots.ts'
import { S3Versions } from './s3/versions.ts'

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

/**
 * The journal on Redis, snapshots and versions on S3, the directory and revocations on DynamoDB, and the catalog on
 * Postgres, which alone may be down at the start.
 * @throws StartError
 */
export async function openCluster(cluster: ClusterOptions, config: Config): Promise<Backend> {
  const { redisUrl, s3Bucket, dynamodbTable, postgresUrl, createResources = false } = cluster
  const { secrets, logger } = config
  const [secret] = secrets
  if (!secret) throw new StartError('a cluster also needs secret')
  const catalog = postgresUrl ? openPostgresCatalog(postgresUrl, logger) : null
  const opening = [
    openRedisJournal(redisUrl, logger),
    openBucket(s3Bucket, createResources),
    openTable(dynamodbTable, createResources),
    config.advertiseHost ?? defaultAdvertiseHost(config.host),
  ] as const

  async function disconnect(): Promise<void> {
    const [journal, bucket, table] = opening
    const closing = [bucket, table].map(async (resource) => (await resource).client.destroy())
    await Promise.allSettled([journal.then((opened) => opened.close()), catalog?.close(), ...closing])
  }

  const [journal, bucket, table, host] = await Promise.all(opening).catch(async () => {
    const results = await Promise.allSettled(opening)
    await disconnect()
    throw startFailure(results)
  })
  const dynamodb = new Service('DynamoDB', logger)
  const revocations = await ClusterRevocations.open({ table, dynamodb, redis: journal.connection, logger }).catch(
    async (error: unknown) => {
      await disconnect()
      throw error
    },
  )
  const objects = new Objects(bucket, new Service('S3', logger))
  const directory = new Directory(table, dynamodb)
  const client = new PeerClient(secret, maxHandoverBytes(config.limits), logger)
  const forwarder = new Forwarder(directory.id, secrets)
  let address = ''
  return {
    journal,
    snapshots: s3Snapshots(objects),
    inventory: new ClusterInventory(journal, objects),
    versions: new S3Versions(objects),
    revocations,
    catalog,
    peers: {
      holders: (room) => directory.holders(room),
      fetch: (peer, room) => client.fetch(peer, room),
      register: (room) => directory.register(room),
      deregister: (room) => directory.deregister(room),
    },
    membership: {
      id: directory.id,
      routes: (handOver, polls) => peerRoutes(directory.id, secrets, handOver, polls),
      newConnectionId: () => newConnectionId(secret, { id: directory.id, address }),
      forward: (id, body, signal) => forwarder.forward(id, body, signal),
      async join(internalPort: number): Promise<string> {
        address = authority(host, internalPort)
        await directory.join(address)
        logger.info({ server: directory.id, address }, 'joined the cluster')
        return host
      },
    },
    async close(): Promise<void> {
      revocations.close()
      await directory.leave()
      client.close()
      forwarder.close()
      await disconnect()
    },
  }
}
