import { isIPv6 } from 'node:net'
import { resolve } from 'node:path'
import { createDashboard } from '@symphony/dashboard'
import { Router } from 'express'
import { CommandError } from '../command-error.ts'
import { demo } from '../demo.ts'
import { createLogger } from '../logger.ts'
import { isLoopback } from '../loopback.ts'
import { runServer } from '../run-server.ts'
import type { ServerSettings } from '../settings/table.ts'

function banner({ host, dataDir }: ServerSettings, port: number): string {
  const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`
  return `
  Symphony is running. Open the whiteboard in two windows, and draw.

  Whiteboard   http://${address}/
  Dashboard    http://${address}/dashboard/
  SDK          ws://${address}
  y-websocket  ws://${address}/rooms
  Data         ${resolve(dataDir)}

  Ctrl-C stops it.
`
}

export async function run(settings: ServerSettings): Promise<void> {
  if (!isLoopback(settings.host)) {
    throw new CommandError(
      `dev lets everyone in, so --host or SYMPHONY_HOST needs a loopback address, not "${settings.host}"; use serve instead`,
    )
  }
  const logger = createLogger(settings.logLevel ?? 'warn')
  const mount = Router().use(demo())
  await runServer(settings, {
    auth: 'dev',
    logger,
    mount,
    onReady({ catalog, url, port }) {
      if (catalog) mount.use(createDashboard({ catalog, syncUrl: url, access: 'dev', logger }))
      console.log(banner(settings, port))
    },
  })
}
