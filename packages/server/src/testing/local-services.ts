import { createServer } from 'node:http'
import { awsEnv } from '@symphony/testkit'
import { pino } from 'pino'
import { onTestFinished, vi } from 'vitest'
import { listen, shut } from '../http/listen.ts'
import { Service } from '../support/service.ts'

export const quiet = pino({ enabled: false })

export const quietService = (name) => new Service(name, quiet)

/** Points the AWS clients that are opened next at these loopback ports. */
export function useAws(s3, dynamodb = s3) {
  const env = { ...awsEnv({ s3, dynamodb }), ECS_CONTAINER_METADATA_URI_V4: '' }
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  vi.stubEnv('AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED', 'true')
}

/** Serves HTTP on loopback until the test ends. */
export async function serveHttp(handler) {
  const server = createServer(handler)
  const port = await listen(server, '127.0.0.1', 0)
  onTestFinished(() => shut(server))
  return { port, address: `127.0.0.1:${port}`, close: () => shut(server) }
}
