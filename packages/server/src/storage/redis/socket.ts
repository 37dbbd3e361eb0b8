import { EventEmitter } from 'node:events'
import { backoffMs } from '@symphony/protocol'
import { Redis } from 'ioredis'
import { KiB, MiB } from '../../limits.ts'
import { type Cancel, every, systemClock } from '../../support/clock.ts'
import { messageOf } from '../../support/errors.ts'
import type { Service } from '../../support/service.ts'
import type { RedisAddress } from './address.ts'
import { type Client, withScripts } from './scripts.ts'

const DEADLINE_MS = 2000
const LONGEST_DEADLINE_MS = 15_000
/** The slowest transfer that large payloads are given time for. */
const BYTES_PER_MS = 4 * KiB
const CHECK_MS = 1000
const FIRST_RETRY_MS = 50
const LAST_RETRY_MS = 1000
const CLOSE_MS = 500
/** `sendOrDrop` drops commands while this much is unanswered. */
const BACKED_UP_BYTES = 4 * MiB
/** About what an unanswered command takes in memory, beyond its payload. */
const COMMAND_BYTES = 512

/** One socket to a Redis primary, replaced whenever it closes, falls silent or turns out to lead to a replica. */
export class RedisSocket extends EventEmitter<{
  up: []
  down: [reason: string]
  message: [channel: string, bytes: Buffer]
}> {
  /** Why there is no usable socket, or null while there is one. */
  problem: string | null = 'no answer'
  readonly #redis: Client
  readonly #service: Service
  readonly #stopChecking: Cancel
  #lastError: string | null = null
  #closed = false
  #retries = 0
  #unansweredBytes = 0
  #bytesRead = 0
  #silentMs = 0

  constructor(address: RedisAddress, service: Service) {
    super()
    this.#service = service
    this.#redis = withScripts(
      new Redis({
        ...address,
        protocol: 2,
        maintNotifications: 'disabled',
        disableClientInfo: true,
        // Callers know what is worth another try. A command that ioredis kept would arrive late and out of order.
        enableOfflineQueue: false,
        autoResendUnfulfilledCommands: false,
        maxRetriesPerRequest: 0,
        autoResubscribe: false,
        enableReadyCheck: false,
        disconnectTimeout: CLOSE_MS,
        retryStrategy: () => backoffMs(this.#retries++, FIRST_RETRY_MS, LAST_RETRY_MS, systemClock.random()),
      }),
    )
    this.#redis.on('error', (error) => {
      this.#lastError ??= messageOf(error)
    })
    this.#redis.on('connecting', () => {
      this.#lastError = null
      this.#silentMs = this.#bytesRead = 0
    })
    this.#redis.on('ready', () => void this.#verify(address.db))
    this.#redis.on('close', () => this.#onClose())
    this.#redis.on('messageBuffer', (channel, bytes) => this.emit('message', channel.toString(), bytes))
    this.#stopChecking = every(systemClock, CHECK_MS, () => this.#checkSilence())
  }

  get isUp(): boolean {
    return this.problem === null
  }

  /** Fails at once while down. `bytes` is how much it sends or expects, if that may be much. @throws ServiceError */
  call<T>(command: (redis: Client) => Promise<T>, bytes = 0): Promise<T> {
    if (this.#closed) return Promise.reject(this.#service.closed())
    if (!this.isUp) return Promise.reject(this.#service.failed(this.problem))
    const answer = this.#send(command, bytes)
    return this.#service.call(this.#deadlineMs, () => answer)
  }

  /** Sends a command that may be lost, unless the socket is down or backed up. */
  sendOrDrop(command: (redis: Client) => Promise<unknown>, bytes: number): void {
    if (this.isUp && this.#unansweredBytes < BACKED_UP_BYTES) this.#send(command, bytes).catch(() => {})
  }

  /** Reconnects, if the socket is up. */
  replace(reason: string): void {
    if (this.isUp) this.#drop(reason)
  }

  /** What was already sent still gets a moment to arrive. */
  async close(): Promise<void> {
    if (this.#closed) return
    this.#closed = true
    this.problem = 'closed'
    this.#stopChecking()
    const ended = new Promise((resolve) => this.#redis.once('end', resolve))
    if (this.#redis.status === 'end') return
    this.#redis.disconnect()
    await ended
  }

  /** Answers come in order, so a small command needs time for the large ones before it. */
  get #deadlineMs(): number {
    return Math.min(LONGEST_DEADLINE_MS, DEADLINE_MS + 100 * Math.floor(this.#unansweredBytes / BYTES_PER_MS / 100))
  }

  async #send<T>(command: (redis: Client) => Promise<T>, bytes: number): Promise<T> {
    const { stream } = this.#redis
    // One system call for all the commands of a tick.
    if (!stream.writableCorked) {
      stream.cork()
      process.nextTick(() => stream.uncork())
    }
    this.#unansweredBytes += bytes + COMMAND_BYTES
    try {
      return await command(this.#redis)
    } catch (error) {
      // After a failover, the same address leads to the new primary only on a new socket.
      if (messageOf(error).includes('READONLY')) this.replace('it has become a replica')
      throw this.problem === null ? error : new Error(this.problem)
    } finally {
      this.#unansweredBytes -= bytes + COMMAND_BYTES
    }
  }

  async #verify(db: number): Promise<void> {
    const { stream } = this.#redis
    try {
      // If its own SELECT fails, ioredis carries on in database 0.
      if (db !== 0) await this.#redis.select(db)
      const info = await this.#redis.info()
      if (/^loading:1/m.test(info)) throw new Error('it is loading its data')
      if (/^role:slave/m.test(info)) throw new Error('it is a replica')
      if (/^cluster_enabled:1/m.test(info)) throw new Error('cluster mode is not supported')
    } catch (error) {
      if (!stream.destroyed) this.#drop(messageOf(error))
      return
    }
    if (this.#closed || stream.destroyed) return
    this.problem = null
    this.emit('up')
  }

  /** Silence is counted in checks, not by the clock, so that a pause of this process is not blamed on Redis. */
  #checkSilence(): void {
    const { stream, status } = this.#redis
    if (!stream || stream.destroyed || status === 'reconnecting') return
    if (this.isUp) this.#retries = 0
    this.#silentMs = stream.bytesRead === this.#bytesRead ? this.#silentMs + CHECK_MS : 0
    this.#bytesRead = stream.bytesRead
    if (this.#silentMs > this.#deadlineMs) this.#drop('no answer')
    else if (this.isUp && this.#silentMs === CHECK_MS) this.call((redis) => redis.ping()).catch(() => {})
  }

  #drop(reason: string): void {
    this.#lastError ??= reason
    if (!this.#closed) this.problem = this.#lastError
    this.#redis.stream.destroy()
  }

  #onClose(): void {
    if (this.#closed) return
    this.problem = this.#lastError ?? 'the connection closed'
    this.emit('down', this.problem)
  }
}
