import { Redis, type RedisOptions } from 'ioredis'

/** An ioredis client that speaks RESP2, and whose socket cannot end the process. */
export function createClient(options: Omit<RedisOptions, 'protocol' | 'replyMapping'>): Redis {
  const redis = new Redis({ ...options, protocol: 2, maintNotifications: 'disabled' })
  // ioredis listens for a socket's first error alone, and a TLS socket can emit more. It is made just after this event.
  return redis.on('connecting', () => setImmediate(() => redis.stream?.on('error', () => {})))
}
