// Local stand-ins for S3 and DynamoDB.
import { fileURLToPath } from 'node:url'
import { start } from './child.ts'
import { answersOk } from './http.ts'
import { freePort } from './ports.ts'
import { requireProgram } from './programs.ts'
import type { Service } from './service.ts'
import { tempDir } from './temp-dir.ts'

const ACCESS_KEY = 'symphony-local'
const SECRET_KEY = 'symphony-local-secret'
const REGION = 'us-east-1'
const START_TIMEOUT_MS = 90_000

const endpoint = ({ port }: { port: number }): string => `http://127.0.0.1:${port}`

/** S3 and DynamoDB in one process. It is slow, and no judge of writes that race. */
export async function startMoto(): Promise<Service> {
  const port = await freePort()
  const url = endpoint({ port })
  const child = await start(await requireProgram('moto'), ['-H', '127.0.0.1', '-p', String(port)], {
    ready: () => answersOk(`${url}/moto-api/`),
    timeoutMs: START_TIMEOUT_MS,
  })
  // It loads a service at its first request, which takes longer than a caller's deadline may allow.
  await callMoto({ port }, 's3', { method: 'GET' })
  await callDynamoDb({ port }, 'ListTables', {})
  return { port, url, stop: async () => void (await child.kill()) }
}

/** A DynamoDB that is quick. A cluster's servers each ask it more than once a second. */
export async function startDynalite(): Promise<Service> {
  const port = await freePort()
  const script = fileURLToPath(new URL('run-dynalite.js', import.meta.url))
  const child = await start(process.execPath, [script, String(port)], {
    ready: (dynalite) => dynalite.output().includes('listening'),
    timeoutMs: START_TIMEOUT_MS,
  })
  return { port, url: endpoint({ port }), stop: async () => void (await child.kill()) }
}

async function callMoto(moto: { port: number }, service: string, init: RequestInit, path = ''): Promise<string> {
  // It routes by the credential's scope, and checks no signature.
  const scope = `${ACCESS_KEY}/20200101/${REGION}/${service}/aws4_request`
  const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=none`
  const headers = { ...init.headers, authorization, 'x-amz-date': '20200101T000000Z' }
  const signal = AbortSignal.timeout(START_TIMEOUT_MS)
  const response = await fetch(endpoint(moto) + path, { ...init, headers, signal })
  const body = await response.text()
  if (!response.ok) throw new Error(`moto answered ${response.status}: ${body}`)
  return body
}

/** Makes one DynamoDB call to moto or dynalite, and gives the answer's JSON. */
export function callDynamoDb(moto: { port: number }, action: string, input: object): Promise<string> {
  const headers = { 'content-type': 'application/x-amz-json-1.0', 'x-amz-target': `DynamoDB_20120810.${action}` }
  return callMoto(moto, 'dynamodb', { method: 'POST', headers, body: JSON.stringify(input) })
}

export async function createBucket(moto: { port: number }, bucket: string): Promise<void> {
  await callMoto(moto, 's3', { method: 'PUT' }, `/${bucket}`)
}

export async function putObject(moto: { port: number }, bucket: string, key: string, body: string): Promise<void> {
  await callMoto(moto, 's3', { method: 'PUT', body }, `/${bucket}/${key}`)
}

/** Up to 1,000 objects of a bucket on moto, as text, by key. */
export async function readBucket(moto: { port: number }, bucket: string): Promise<Record<string, string>> {
  const get = (path: string): Promise<string> => callMoto(moto, 's3', { method: 'GET' }, `/${bucket}${path}`)
  const keys = (await get('?list-type=2')).match(/(?<=<Key>)[^<]+/g) ?? []
  const entryOf = (key: string): Promise<string[][]> =>
    get(`/${key}`).then(
      (text) => [[key, text]],
      (error) => {
        if (error.message.includes('NoSuchKey')) return []
        throw error
      },
    )
  return Object.fromEntries((await Promise.all(keys.map(entryOf))).flat())
}

/** An S3 that is quick, and whose conditional writes can race. Unlike on S3, `If-Match` creates a missing key. */
export async function startMinio(): Promise<Service> {
  const port = await freePort()
  const url = endpoint({ port })
  const args = ['server', tempDir(), '--address', `127.0.0.1:${port}`, '--certs-dir', tempDir(), '--quiet']
  const child = await start(await requireProgram('minio'), args, {
    env: {
      PATH: process.env.PATH,
      HOME: tempDir(),
      MINIO_ROOT_USER: ACCESS_KEY,
      MINIO_ROOT_PASSWORD: SECRET_KEY,
      MINIO_BROWSER: 'off',
      MINIO_UPDATE: 'off',
    },
    ready: () => answersOk(`${url}/minio/health/cluster`),
    timeoutMs: START_TIMEOUT_MS,
  })
  return { port, url, stop: async () => void (await child.kill()) }
}

/** Variables that point the AWS SDK at these loopback ports, and away from any real account. */
export function awsEnv({ s3, dynamodb }: { s3: { port: number }; dynamodb: { port: number } }): Record<string, string> {
  return {
    AWS_ACCESS_KEY_ID: ACCESS_KEY,
    AWS_SECRET_ACCESS_KEY: SECRET_KEY,
    AWS_SESSION_TOKEN: '',
    AWS_PROFILE: '',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_REGION: REGION,
    AWS_ENDPOINT_URL_S3: endpoint(s3),
    AWS_ENDPOINT_URL_DYNAMODB: endpoint(dynamodb),
    AWS_EC2_METADATA_DISABLED: 'true',
  }
}
