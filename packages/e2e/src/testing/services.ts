// Services that are slow to start, and keep clusters apart. A worker starts each once, for all the files that it runs.
import { type ClusterOptions, startCluster, startMinio, startMoto, startPostgres } from '@symphony/testkit'

function once<T>(start: () => Promise<T>) {
  let started: Promise<T> | undefined
  return () => (started ??= start())
}

export const sharedMoto = once(startMoto)
export const sharedMinio = once(startMinio)
/** A test that stops Postgres starts its own. */
export const sharedPostgres = once(startPostgres)

/** A cluster with a Redis of its own, and its own bucket, table and database on the shared services. */
export async function testCluster(options: ClusterOptions = {}) {
  const [moto, postgres] = await Promise.all([sharedMoto(), options.postgres ?? sharedPostgres()])
  return startCluster({ aws: { s3: moto, dynamodb: moto }, ...options, postgres })
}
