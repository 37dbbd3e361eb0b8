import type { ClientRequest } from 'node:http'
import { type BucketLocationConstraint, CreateBucketCommand, HeadBucketCommand, S3Client } from '@aws-sdk/client-s3'
import { retryAtStartup } from '../../support/startup-retry.ts'
import { CLIENT_SETTINGS, missingResource, regionOf, statusOf, tolerate } from '../aws.ts'

export interface Bucket {
  client: S3Client
  name: string
}

/** MinIO silently closes the connection after it refuses a write, which would fail the next request. */
function dropRefusedConnections(client: S3Client): void {
  client.middlewareStack.add(
    (next, context) => async (args) => {
      const result = await next(args)
      const { statusCode, body } = result.response as { statusCode: number; body?: { req?: ClientRequest } }
      if (context.commandName === 'PutObjectCommand' && statusCode >= 400 && body?.req) body.req.shouldKeepAlive = false
      return result
    },
    { step: 'deserialize', priority: 'low' },
  )
}

async function createClient(): Promise<S3Client> {
  const client = new S3Client({
    ...CLIENT_SETTINGS,
    // A snapshot has a checksum of its own, and not every S3-compatible store knows the SDK's.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Otherwise each large write opens a connection of its own.
    expectContinueHeader: false,
  })
  // Only the client knows all the places where an endpoint can be set.
  client.config.forcePathStyle = Boolean(await client.config.serviceConfiguredEndpoint?.())
  dropRefusedConnections(client)
  return client
}

async function exists({ client, name }: Bucket, abortSignal: AbortSignal): Promise<boolean> {
  try {
    await client.send(new HeadBucketCommand({ Bucket: name }), { abortSignal })
    return true
  } catch (cause) {
    const status = statusOf(cause)
    if (status === 404) return false
    // The answer to a HEAD has no body, so the SDK's own message says nothing.
    if (status === 403) throw new Error('access is denied: check the credentials, and s3:ListBucket', { cause })
    if (status === 301) throw new Error('it is in another region than AWS_REGION', { cause })
    throw status ? new Error(`it answers with status ${status}`, { cause }) : cause
  }
}

async function create({ client, name }: Bucket, region: string, abortSignal: AbortSignal): Promise<void> {
  // S3 refuses to be told its default region.
  const place = region === 'us-east-1' ? undefined : { LocationConstraint: region as BucketLocationConstraint }
  const command = new CreateBucketCommand({ Bucket: name, CreateBucketConfiguration: place })
  await client.send(command, { abortSignal }).catch(tolerate('BucketAlreadyOwnedByYou'))
}

/** Opens the bucket, or creates it, which servers may do at once. @throws StartError */
export async function openBucket(name: string, mayCreate: boolean): Promise<Bucket> {
  const bucket = { client: await createClient(), name }
  const what = `the S3 bucket "${name}"`
  try {
    const region = await regionOf(bucket.client)
    await retryAtStartup(what, async (abortSignal) => {
      if (await exists(bucket, abortSignal)) return
      if (!mayCreate) throw missingResource(what)
      await create(bucket, region, abortSignal)
    })
    return bucket
  } catch (error) {
    bucket.client.destroy()
    throw error
  }
}
