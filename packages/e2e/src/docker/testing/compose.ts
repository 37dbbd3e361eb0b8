import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort, serve, startMinio, startMoto, startPostgres, startRedis } from '@symphony/testkit'
import { parse } from 'yaml'
import { SECRET } from '../../testing/tokens.ts'
import { ROOT } from './image.ts'

const { services } = parse(readFileSync(join(ROOT, 'docker/compose.yaml'), 'utf8'), { merge: true })

/** Local programs in place of the Compose file's stores, by their names there. */
export async function startStores() {
  const [redis, postgres, s3, dynamodb] = await Promise.all([startRedis(), startPostgres(), startMinio(), startMoto()])
  const { POSTGRES_USER: user, POSTGRES_PASSWORD: password } = services.postgres.environment
  await postgres.query(`CREATE DATABASE ${user} OWNER ${user}`)
  await postgres.query(`ALTER ROLE ${user} PASSWORD '${password}'`)
  return { redis, postgres, s3, dynamodb }
}

/** Runs a service's own command and variables, with the loopback port in `hosts` for each host that they name. */
export async function startService(name, hosts) {
  const { command, environment } = services[name]
  const local = (value) =>
    value
      .replace(/^\$\{SYMPHONY_SECRET\b.*\}$/, SECRET)
      .replace(/(?<=[/@])(\w+):\d+/, (_, host) => `127.0.0.1:${hosts[host].port}`)
  const env = Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, local(value)]))
  const internalPort = await freePort()
  const served = await serve({
    command: command[0],
    args: command.slice(1),
    env: { SYMPHONY_AUTH: '', ...env, SYMPHONY_INTERNAL_PORT: String(internalPort) },
  })
  return Object.assign(served, { metricsUrl: `http://127.0.0.1:${internalPort}/metrics` })
}
