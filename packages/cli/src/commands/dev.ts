import { BlockList, isIPv6 } from 'node:net'
import { resolve } from 'node:path'
import { CommandError } from '../command-error.ts'
import { demo } from '../demo.ts'
import { createLogger } from '../logger.ts'
import { runServer } from '../run-server.ts'
import type { ServerSettings } from '../settings/table.ts'

function isLoopback(host: string): boolean {
  const loopback = new BlockList()
  loopback.addSubnet('127.0.0.0', 8)
  loopback.addAddress('::1', 'ipv6')
  return host === 'localhost' || loopback.check(host, isIPv6(host) ? 'ipv6' : 'ipv4')
}

function banner({ host, dataDir }: ServerSettings, port: number): string {
  const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`
  return `
  Symphony is running. Open the whiteboard in two windows, and draw.

  Whiteboard   http://${address}/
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
  await runServer(settings, {
    auth: 'dev',
    logger: createLogger(settings.logLevel ?? 'warn'),
    mount: demo(),
    onReady: (port) => console.log(banner(settings, port)),
  })
}
