import type { Logger } from 'pino'
import { sleep, systemClock } from '../../support/clock.ts'
import { messageOf, StartError } from '../../support/errors.ts'
import { Service } from '../../support/service.ts'
import type { Subscription } from '../interfaces.ts'
import { parseAddress, type RedisAddress } from './address.ts'
import type { Client } from './scripts.ts'
import { RedisSocket } from './socket.ts'

const START_MS = 10_000
const START_POLL_MS = 10
/** Retrying does not fix these. */
const FATAL_ERRORS = /WRONGPASS|NOAUTH|NOPERM|DB index|cluster mode/
const CHANNELS_PER_COMMAND = 500

export interface ChannelListener {
  message(bytes: Buffer): void
  /** Messages flow again, and some may have been missed. */
  interrupted(): void
}

/** A server's two sockets to Redis: one for commands, and one for what is published. */
export class RedisConnection {
  readonly #db: number
  readonly #commands: RedisSocket
  readonly #subscriber: RedisSocket
  readonly #listeners = new Map<string, ChannelListener>()

  private constructor(address: RedisAddress, service: Service) {
    this.#db = address.db
    this.#commands = new RedisSocket(address, service)
    this.#subscriber = new RedisSocket(address, service)
    this.#subscriber.on('message', (channel, bytes) => this.#listeners.get(channel)?.message(bytes))
    this.#subscriber.on('up', () => this.#resubscribe())
    // The next socket for commands may lead to another primary, and subscriptions must move with it.
    this.#commands.on('down', (reason) => this.#subscriber.replace(reason))
  }

  /** @throws StartError */
  static async open(url: string, logger: Logger, timeoutMs: number = START_MS): Promise<RedisConnection> {
    const address = parseAddress(url)
    const service = new Service('Redis', logger)
    const connection = new RedisConnection(address, service)
    const sockets = [connection.#commands, connection.#subscriber]
    const deadline = systemClock.now() + timeoutMs
    for (;;) {
      const problem = connection.#commands.problem ?? connection.#subscriber.problem
      if (problem === null) break
      if (FATAL_ERRORS.test(problem) || systemClock.now() >= deadline) {
        await connection.close()
        throw new StartError(`cannot use Redis at ${new URL(url).host}: ${problem.replace(/\s+/g, ' ').trim()}`)
      }
      await sleep(systemClock, START_POLL_MS)
    }
    for (const socket of sockets) socket.on('down', (reason) => service.failed(reason))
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
    this.#commands.sendOrDrop((redis) => redis.publish(channel, message), message.length)
  }

  /** A subscription outlives its socket. A channel has one listener. */
  subscribe(channel: string, listener: ChannelListener): Subscription {
    this.#listeners.set(channel, listener)
    const ready = this.#request([channel])
    // A caller need not wait for it.
    ready.catch(() => {})
    const stop = (): void => {
      if (this.#listeners.get(channel) !== listener) return
      this.#listeners.delete(channel)
      if (this.#subscriber.isUp) this.#subscriber.call((redis) => redis.unsubscribe(channel)).catch(() => {})
    }
    return { ready, stop }
  }

  async close(): Promise<void> {
    await Promise.all([this.#commands.close(), this.#subscriber.close()])
  }

  async #request(channels: string[]): Promise<void> {
    const wasUp = this.#subscriber.isUp
    try {
      await this.#subscriber.call((redis) => redis.subscribe(...channels))
    } catch (error) {
      // Whether it took effect is unknown. On the next socket every channel is asked for again.
      if (wasUp) this.#subscriber.replace(messageOf((error as Error).cause))
      throw error
    }
  }

  #resubscribe(): void {
    const waiting = [...this.#listeners]
    while (waiting.length > 0) {
      const batch = waiting.splice(0, CHANNELS_PER_COMMAND)
      // Only once Redis has confirmed: a listener that caught up any sooner could miss what came in between.
      const confirmed = (): void => {
        for (const [channel, listener] of batch) if (this.#listeners.get(channel) === listener) listener.interrupted()
      }
      this.#request(batch.map(([channel]) => channel)).then(confirmed, () => {})
    }
  }
}
