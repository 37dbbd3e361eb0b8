import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import type { Socket } from 'node:net'
import { createGate } from './access/gate.ts'
import { createApi } from './api/router.ts'
import type { Backend } from './backend.ts'
import { startCatalogFeed } from './catalog/feed.ts'
import type { CatalogView } from './catalog/view.ts'
import { systemClock } from './clock.ts'
import { logEmbeddedMetrics } from './cloudwatch.ts'
import { createContext } from './context.ts'
import { openEmbedded } from './embedded/backend.ts'
import { createApp } from './http/app.ts'
import { createInternalApp } from './http/internal.ts'
import { authority, createPublicServer, listen, shut } from './http/listen.ts'
import { logEvents } from './logging.ts'
import { createMetrics } from './metrics.ts'
import { type Config, configFrom, type ServerOptions } from './options.ts'
import { forwardedPolls, pollingRoutes } from './polling/routes.ts'
import { PollingServer } from './polling/server.ts'
import { Hub } from './room/hub.ts'
import { SocketServer } from './socket/upgrade.ts'
import { Strangers } from './transport/strangers.ts'
import { checkWebhook } from './webhooks/target.ts'
import { startWebhooks } from './webhooks/webhooks.ts'

export interface SymphonyServer {
  /** Such as `ws://127.0.0.1:4400`. */
  url: string
  port: number
  /** Serves `/metrics`, and the other servers of a cluster. */
  internalPort: number
  /** @internal What a dashboard reads; null in a cluster without Postgres. */
  catalog: CatalogView | null
  /** Drains: not ready, closes spread out, everything stored. Rejects if some edits could not be stored. */
  close(): Promise<void>
}

async function openBackend(config: Config): Promise<Backend> {
  if (!config.cluster) return openEmbedded(config.dataDir, config.logger)
  // Imported on use, so that an embedded server never loads the AWS SDK or ioredis.
  const { openCluster } = await import('./cluster/backend.ts')
  return openCluster(config.cluster, config)
}

/** Opens the stores, and only then the ports. @throws StartError */
export async function startServer(options: ServerOptions): Promise<SymphonyServer> {
  const config = configFrom(options)
  const { host, logger, cloudwatchNamespace } = config
  if (config.webhook) checkWebhook(config.webhook)
  const backend = await openBackend(config)
  const context = createContext(backend, systemClock, config.limits, config.timings)
  logEvents(context, logger)
  const gate = createGate({ ...config, revocations: backend.revocations, clock: systemClock })
  const hub = new Hub(context, gate)
  const identity = { id: backend.membership?.id ?? randomUUID(), address: '' }
  const feed = backend.catalog && startCatalogFeed(hub, backend.catalog, identity)
  const webhooks = config.webhook && startWebhooks(context, config.webhook, logger)
  const metrics = createMetrics(hub)
  const stopCloudwatch = cloudwatchNamespace ? logEmbeddedMetrics(hub, cloudwatchNamespace, logger) : undefined
  const { membership } = backend
  const strangers = new Strangers(config.limits)
  const sockets = new SocketServer(hub, strangers)
  const polling = new PollingServer(hub, strangers, membership?.newConnectionId)
  const internal = createServer(
    createInternalApp(hub, metrics.registry, membership, forwardedPolls({ polling, strangers })),
  )
  const app = createApp(
    hub,
    createApi(hub, gate, backend),
    pollingRoutes({ polling, strangers }, gate, membership),
    config.mount,
  )
  // With `checkContinue`, a client that asks first is not invited to send a body that will be refused.
  const http = createPublicServer(app).on('checkContinue', app)
  http.on('upgrade', (request, socket, head) => void sockets.upgrade(request, socket as Socket, head))

  async function stop(): Promise<void> {
    stopCloudwatch?.()
    hub.stop()
    sockets.stop()
    polling.stop()
    metrics.stop()
    await Promise.all([feed?.stop(), webhooks?.stop()])
    // Other servers may ask for a room for as long as the lease stands.
    await Promise.all([shut(http), backend.close().finally(() => shut(internal))])
  }

  async function drain(): Promise<void> {
    logger.info({ connections: hub.sessions.size, rooms: hub.registry.size }, 'draining')
    await hub.drain(config.drainSeconds * 1000).finally(stop)
    logger.info('stopped')
  }

  try {
    const internalPort = await listen(internal, host, config.internalPort)
    const reachedAt = (await backend.membership?.join(internalPort)) ?? host
    const port = await listen(http, host, config.port)
    identity.address = authority(reachedAt, port)
    // Running out of file descriptors fails an accept, and must not end the process.
    for (const server of [http, internal]) server.on('error', (error) => context.events.emit('failed', null, error))
    const url = `ws://${authority(host, port)}`
    logger.info({ url, internalPort }, 'listening')
    let closing: Promise<void> | undefined
    return { url, port, internalPort, catalog: backend.catalog?.view ?? null, close: () => (closing ??= drain()) }
  } catch (error) {
    await stop()
    throw error
  }
}
