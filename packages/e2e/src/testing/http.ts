import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'

/** An HTTP server on loopback, until the test ends; gives its address. */
export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

/** One series from a server's `/metrics`, named with its labels. */
export async function metric(server: { metricsUrl: string }, series: string) {
  const lines = (await (await fetch(server.metricsUrl)).text()).split('\n')
  const line = lines.find((one) => one.startsWith(`${series} `))
  if (!line) throw new Error(`There is no metric ${series}`)
  return Number(line.slice(series.length))
}
