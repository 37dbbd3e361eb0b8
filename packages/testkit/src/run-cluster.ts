// A cluster on this machine, until Ctrl-C: `npm run cluster`.
import { startCluster } from './cluster.ts'
import { postgresUrl } from './postgres.ts'

function fail(message: string): never {
  console.error(message)
  process.exit(1)
}

const setting = process.env.SYMPHONY_PORT || '4400'
const port = Number(setting)
if (!/^\d+$/.test(setting) || port < 1 || port > 65_535) fail('SYMPHONY_PORT needs a whole number from 1 to 65535')

console.log('Starting Redis, Postgres, moto, two servers, the dashboard and HAProxy')
const cluster = await startCluster({
  balancerPort: port,
  dashboard: true,
  env: { SYMPHONY_DEMO: 'true', SYMPHONY_LOG_LEVEL: process.env.SYMPHONY_LOG_LEVEL || 'warn' },
  onLine: (line, index) => console.log(`server ${index + 1}: ${line}`),
}).catch((error: Error) => fail(`The cluster did not start. ${error.message}`))

// The listeners stay: under npm, one Ctrl-C arrives twice, and the second must not cut the drain short.
const stopping = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve))

const addresses: [string, string][] = [
  ['Whiteboard', `http://127.0.0.1:${port}/`],
  ['Dashboard', `http://127.0.0.1:${port}/dashboard/`],
  ['Sync', `ws://127.0.0.1:${port}`],
  ...cluster.servers.map(({ httpUrl, pid, metricsUrl }, index): [string, string] => [
    `Server ${index + 1}`,
    `${httpUrl}/  pid ${pid}, metrics at ${metricsUrl}`,
  ]),
  ['Redis', cluster.redis.url],
  ['Postgres', postgresUrl(cluster.postgres, cluster.name)],
  ['S3, DynamoDB', `http://127.0.0.1:${cluster.routes.s3.port}`],
]
console.log(`\n${addresses.map(([name, address]) => `  ${name.padEnd(14)}${address}`).join('\n')}\n`)
console.log(`Log in to the dashboard with this token:\n\n${await cluster.dashboard?.token()}\n`)
console.log('The sync servers have auth off. Ctrl-C stops everything, and discards the rooms.')

await stopping
console.log('\nDraining the servers')
await cluster.stop()
console.log('Stopped')
