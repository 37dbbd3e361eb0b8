// What a cluster's services hold, to JSON and back. Nothing here knows how Symphony lays out its data.
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand, S3Client } from '@aws-sdk/client-s3'
import { awsEnv, callDynamoDb, createBucket } from '@symphony/testkit'
import { Redis } from 'ioredis'
import { fromBase64, toBase64 } from './releases.ts'

async function withS3(moto, work) {
  const env = awsEnv({ s3: moto, dynamodb: moto })
  const client = new S3Client({
    endpoint: env.AWS_ENDPOINT_URL_S3,
    region: env.AWS_REGION,
    credentials: { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY },
    defaultsMode: 'standard',
    forcePathStyle: true,
  })
  return work(client).finally(() => client.destroy())
}

export const connectRedis = ({ port }) => new Redis(port, '127.0.0.1')

async function withRedis(service, work) {
  const redis = connectRedis(service)
  return work(redis).finally(() => redis.disconnect())
}

export const dumpBucket = (moto, Bucket) =>
  withS3(moto, async (s3) => {
    const objects = {}
    for (const { Key } of (await s3.send(new ListObjectsV2Command({ Bucket }))).Contents) {
      const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }))
      objects[Key] = toBase64(await Body.transformToByteArray())
    }
    return objects
  })

export const loadBucket = (moto, Bucket, objects) =>
  withS3(moto, async (s3) => {
    await createBucket(moto, Bucket)
    for (const [Key, bytes] of Object.entries(objects)) {
      await s3.send(new PutObjectCommand({ Bucket, Key, Body: fromBase64(bytes) }))
    }
  })

export async function dumpTable(moto, TableName) {
  const { KeySchema, AttributeDefinitions } = JSON.parse(await callDynamoDb(moto, 'DescribeTable', { TableName })).Table
  const { Items } = JSON.parse(await callDynamoDb(moto, 'Scan', { TableName }))
  return { KeySchema, AttributeDefinitions, Items }
}

export async function loadTable(moto, TableName, { Items, ...keys }) {
  await callDynamoDb(moto, 'CreateTable', { TableName, BillingMode: 'PAY_PER_REQUEST', ...keys })
  for (const Item of Items) await callDynamoDb(moto, 'PutItem', { TableName, Item })
}

/** The keys that never expire, all of which must be streams. */
export const dumpRedis = (service) =>
  withRedis(service, async (redis) => {
    const streams = {}
    for (const key of (await redis.keys('*')).sort()) {
      if ((await redis.pttl(key)) !== -1) continue
      const entries = await redis.xrangeBuffer(key, '-', '+')
      streams[key] = Object.fromEntries(entries.map(([id, fields]) => [id, fields.map(toBase64)]))
    }
    return streams
  })

export const loadRedis = (service, streams) =>
  withRedis(service, async (redis) => {
    await redis.flushall()
    for (const [key, entries] of Object.entries(streams)) {
      for (const [id, fields] of Object.entries(entries)) await redis.xadd(key, id, ...fields.map(fromBase64))
    }
  })
