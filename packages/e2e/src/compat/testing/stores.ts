// The embedded store and a cluster's services, each filled with what a release left.

import { randomUUID } from 'node:crypto'
import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Symphony } from '@symphony/node'
import {
  type PostgresService,
  postgresUrl,
  type RedisService,
  type Service,
  startRedis,
  tempDir,
} from '@symphony/testkit'
import { afterAll, beforeAll, onTestFinished, vi } from 'vitest'
import { useAws } from '../../../../server/src/testing/local-services.ts'
import { openSite } from '../../access/site.ts'
import { sharedMoto, sharedPostgres } from '../../testing/services.ts'
import { loadBucket, loadRedis, loadTable } from './dumps.ts'
import { FIXTURES, fixture, SECRET } from './releases.ts'

/** Stops this process's calendar, since a fixture's tokens and revocations last only a day. */
export function travelTo(date) {
  vi.setSystemTime(date)
  onTestFinished(() => vi.useRealTimers())
}

/** An hour later, when the killed server's lease has lapsed. */
export function expectedOf(release, store) {
  const expected = fixture(release, `${store}-expected`)
  travelTo(expected.madeAt + 3_600_000)
  return expected
}

/** Today's server in this process, with a backend's client. */
export async function start(options = {}) {
  const site = await openSite({ secret: SECRET, drainSeconds: 0, ...options })
  // A test that cares how it stops calls `close` itself.
  onTestFinished(() => site.close().catch(() => {}))
  return { ...site, symphony: new Symphony({ url: site.url, secret: SECRET, retries: 0 }) }
}

export function embeddedOf(release) {
  const dataDir = tempDir()
  cpSync(join(FIXTURES, release, 'embedded'), dataDir, { recursive: true })
  return { options: { dataDir }, expected: expectedOf(release, 'embedded') }
}

/** Each call of the result fills a cluster's services anew. */
export function withCluster() {
  let moto: Service
  let redis: RedisService
  let postgres: PostgresService
  beforeAll(async () => {
    ;[moto, redis, postgres] = await Promise.all([sharedMoto(), startRedis(), sharedPostgres()])
  })
  afterAll(async () => {
    vi.unstubAllEnvs()
    await redis?.stop()
  })

  return async (release) => {
    const name = randomUUID()
    await postgres.query(`CREATE DATABASE "${name}"`)
    useAws(moto)
    await Promise.all([
      postgres.query(readFileSync(join(FIXTURES, release, 'postgres.sql'), 'utf8'), name),
      loadBucket(moto, name, fixture(release, 's3')),
      loadTable(moto, name, fixture(release, 'dynamodb')),
      loadRedis(redis, fixture(release, 'redis')),
    ])
    const cluster = {
      redisUrl: redis.url,
      s3Bucket: name,
      dynamodbTable: name,
      postgresUrl: postgresUrl(postgres, name),
    }
    return { options: { cluster }, expected: expectedOf(release, 'cluster'), name, moto, redis, postgres }
  }
}
