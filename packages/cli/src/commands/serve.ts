import { CommandError } from '../command-error.ts'
import { demo } from '../demo.ts'
import { createLogger } from '../logger.ts'
import { runServer } from '../run-server.ts'
import { clusterFrom } from '../settings/cluster.ts'
import type { ClusterSettings, ServerSettings, Settings } from '../settings/table.ts'

type ServeSettings = ServerSettings & ClusterSettings & Pick<Settings, 'auth' | 'demo' | 'cloudwatchNamespace'>

export async function run(settings: ServeSettings): Promise<void> {
  const { auth, secret, advertiseHost, cloudwatchNamespace } = settings
  const cluster = clusterFrom(settings)
  if (auth === 'on' && !secret) {
    throw new CommandError(
      'serve needs SYMPHONY_SECRET to check tokens with, or SYMPHONY_AUTH=off, which lets everyone read and write every room',
    )
  }
  // The AWS SDK's version is pinned, so its notice about later ones on Node 20 would only break up the JSON log.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true'
  const logger = createLogger(settings.logLevel ?? 'info')
  const mount = settings.demo ? demo() : undefined
  await runServer(settings, { logger, auth, cluster, advertiseHost, cloudwatchNamespace, mount })
}
