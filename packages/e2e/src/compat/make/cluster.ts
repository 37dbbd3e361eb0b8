import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { realpathSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { postgresUrl, requireProgram, startCluster } from '@symphony/testkit'
import { dumpBucket, dumpRedis, dumpTable } from '../testing/dumps.ts'
import { fromBase64, SECRET } from '../testing/releases.ts'
import { overhearPeer } from './peer.ts'
import { populate } from './populate.ts'

/** Without the comments and settings that only this version of Postgres understands. */
async function dumpPostgres(url) {
  const program = join(dirname(realpathSync(await requireProgram('postgres'))), 'pg_dump')
  const dump = execFileSync(program, ['--inserts', '--no-owner', '--no-privileges', '--encoding=UTF8', url])
  return dump.toString().replace(/^(--.*|\\.*|SET .*|)\n/gm, '')
}

export async function makeCluster(folder) {
  const cluster = await startCluster({ servers: 1, env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } })
  const { name, servers, redis, postgres, routes } = cluster
  const expected = await populate(servers[0])
  const peer = await overhearPeer(cluster, 'fresh')
  await servers[0].kill('SIGKILL')
  const s3 = await dumpBucket(routes.s3, name)
  assert(
    !Object.values(s3).some((bytes) => fromBase64(bytes).includes('journaled')),
    'a checkpoint came first: try again',
  )
  writeFileSync(join(folder, 'postgres.sql'), await dumpPostgres(postgresUrl(postgres, name)))
  const made = { s3, redis: await dumpRedis(redis), dynamodb: await dumpTable(routes.dynamodb, name) }
  await cluster.stop()
  return { ...made, peer, 'cluster-expected': expected }
}
