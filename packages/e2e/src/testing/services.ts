// Services that are slow to start, and keep clusters apart. A worker starts each once, for all the files that it runs.
import {
  type ClusterOptions,
  startCluster,
  startDynalite,
  startMinio,
  startMoto,
  startPostgres,
} from '@symphony/testkit'

function once<T>(start: () => Promise<T>) {
  let started: Promise<T> | undefined
  return () => (started ??= start())
}

export const sharedMoto = once(startMoto)
const sharedDynalite = once(startDynalite)
const sharedMinio = once(startMinio)
/** A test that stops Postgres starts its own. */
export const sharedPostgres = once(startPostgres)

/** MinIO is far cheaper. Only on moto can a test read and write the bucket itself. */
export type Store = 'moto' | 'minio'

export async function sharedAws(store: Store) {
  const [s3, dynamodb] = await Promise.all([store === 'minio' ? sharedMinio() : sharedMoto(), sharedDynalite()])
  return { s3, dynamodb }
}

/** A cluster with a Redis of its own, and its own bucket, table and database on the shared services. */
export async function testCluster(options: ClusterOptions = {}) {
  const [aws, postgres] = await Promise.all([options.aws ?? sharedAws('minio'), options.postgres ?? sharedPostgres()])
  return startCluster({ ...options, aws, postgres })
}
