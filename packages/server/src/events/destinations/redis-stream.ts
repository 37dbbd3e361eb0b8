import type { Redis } from 'ioredis'
import { nodeAddress, parseAddress, type RedisAddress } from '../../storage/redis/address.ts'
import { createClient } from '../../storage/redis/client.ts'
import { redirectOf } from '../../storage/redis/redirect.ts'
import type { Clock } from '../../support/clock.ts'
import { StartError } from '../../support/errors.ts'
import type { Destination } from '../event.ts'
import { Redial } from './redial.ts'

/** Redis drops the oldest entries, whether or not they were read, once a stream has a little more than this. */
const MAX_ENTRIES = 100_000

async function connect(address: RedisAddress, signal: AbortSignal, lost: () => void): Promise<Redis> {
  signal.throwIfAborted()
  const options = { lazyConnect: true, disconnectTimeout: 0, retryStrategy: null, enableAutoPipelining: true }
  const redis = createClient({ ...address, ...options })
  redis.on('error', lost).on('end', lost)
  signal.addEventListener('abort', () => redis.disconnect())
  await redis.connect()
  return redis
}

/** Adds each event to a capped stream, as JSON in the field `event`. The URL may be that of any node of a Redis Cluster. */
export function redisStreamDestination(clock: Clock, url: string, stream: string): Destination {
  const address = parseAddress(url, "the events' Redis URL")
  if (stream === '') throw new StartError('the Redis stream needs a name')
  const line = new Redial(clock, async (signal, lost): Promise<Redis> => {
    const redis = await connect(address, signal, lost)
    const redirect = await redis.exists(stream).then(() => null, redirectOf)
    if (redirect?.kind !== 'MOVED') return redis
    redis.off('end', lost).disconnect()
    return connect(nodeAddress(address, redirect, address), signal, lost)
  })
  const add = (redis: Redis, body: string): Promise<unknown> =>
    redis.xadd(stream, 'MAXLEN', '~', MAX_ENTRIES, '*', 'event', body).catch((error: Error) => {
      // After a failover, or once the stream's slot has moved, a new connection leads to the right primary.
      if (/^(READONLY|MOVED) /.test(error.message)) redis.emit('error', error)
      throw error
    })
  return {
    name: 'redis',
    atOnce: 256,
    keepsOrder: true,
    lastRetryMs: 10_000,
    send: ({ body }) => line.use((redis) => add(redis, body)),
    close: () => line.close(),
  }
}
