import { CommandError } from '../command-error.ts'
import { demo } from '../demo.ts'
import { createLogger } from '../logger.ts'
import { runServer } from '../run-server.ts'
import type { ServerSettings, Settings } from '../settings/table.ts'

export async function run(settings: ServerSettings & Pick<Settings, 'auth' | 'demo'>): Promise<void> {
  if (settings.auth !== 'off') {
    throw new CommandError(
      'this release checks no tokens, so serve needs SYMPHONY_AUTH=off, which lets everyone read and write every room',
    )
  }
  const logger = createLogger(settings.logLevel ?? 'info')
  await runServer(settings, { logger, mount: settings.demo ? demo() : undefined })
}
