import type { Logger } from 'pino'
import { sleep, systemClock } from '../../clock.ts'
import { StartError } from '../../errors.ts'
import type { Subscription } from '../../ports.ts'
import { Service } from '../../util/service.ts'
import { parseAddress, type RedisAddress } from './address.ts'
import { type ChannelListener, Channels } from './channels.ts'
import { Link } from './link.ts'
import type { Client } from './scripts.ts'

const START_MS = 10_000
const START_POLL_MS = 10
/** Waiting does not mend these. */
const HOPELESS = /WRONGPASS|NOAUTH|NOPERM|DB index|cluster mode/

/** A server's two sockets to Redis: one for commands, and one for what is published. */
export class RedisConnection {
  readonly #db: number
  readonly #commands: Link
  readonly #subscriber: Link
  readonly #channels: Channels

  private constructor(address: RedisAddress, service: Service) {
    this.#db = address.db
    this.#commands = new Link(address, service)
    this.#subscriber = new Link(address, service)
    this.#channels = new Channels(this.#subscriber)
    // The next socket for commands may lead to another primary, and subscriptions must move with it.
    this.#commands.on('down', (reason) => this.#subscriber.replace(reason))
  }

  /** @throws StartError */
  static async open(url: string, logger: Logger, patienceMs: number = START_MS): Promise<RedisConnection> {
    const address = parseAddress(url)
    const service = new Service('Redis', logger)
    const connection = new RedisConnection(address, service)
    const links = [connection.#commands, connection.#subscriber]
    const deadline = systemClock.now() + patienceMs
    for (;;) {
      const problem = connection.#commands.problem ?? connection.#subscriber.problem
      if (problem === null) break
      if (HOPELESS.test(problem) || systemClock.now() >= deadline) {
        await connection.close()
        throw new StartError(`cannot use Redis at ${new URL(url).host}: ${problem.replace(/\s+/g, ' ').trim()}`)
      }
      await sleep(systemClock, START_POLL_MS)
    }
    for (const link of links) link.on('down', (reason) => service.failed(reason))
    return connection
  }

  /** A channel's full name. Unlike keys, channels are shared by all of a Redis's databases. */
  channel(name: string): string {
    return `symphony:${this.#db}:${name}`
  }

  /** `bytes` is how much it sends or expects, if that may be much. @throws ServiceError */
  call<T>(command: (redis: Client) => Promise<T>, bytes = 0): Promise<T> {
    return this.#commands.call(command, bytes)
  }

  /** Dropped while Redis is down or backed up. */
  publish(channel: string, message: Buffer): void {
    this.#commands.offer((redis) => redis.publish(channel, message), message.length)
  }

  subscribe(channel: string, listener: ChannelListener): Subscription {
    return this.#channels.subscribe(channel, listener)
  }

  async close(): Promise<void> {
    await Promise.all([this.#commands.close(), this.#subscriber.close()])
  }
}
