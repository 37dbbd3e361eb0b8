import { EventEmitter } from 'node:events'
import { backoffMs } from '@symphony/protocol'
import { KiB, MiB } from '../../limits.ts'
import { type Cancel, every, systemClock } from '../../support/clock.ts'
import { messageOf } from '../../support/errors.ts'
import type { Service } from '../../support/service.ts'
import type { RedisAddress } from './address.ts'
import { createClient } from './client.ts'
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

/** What a socket must lead to: a primary that is in no cluster, a primary of a cluster, or any node of a cluster. */
export type Role = 'primary' | 'shard' | 'member'

/** Why a Redis that says this of itself cannot have that role, or null if it can. */
function unfitFor(role: Role, info: string): string | null {
  const isInCluster = /^cluster_enabled:1/m.test(info)
  if (role === 'primary' && isInCluster) return 'it is a node of a Redis Cluster, so set SYMPHONY_REDIS_CLUSTER=true'
  if (role !== 'primary' && !isInCluster) return 'it is not a node of a Redis Cluster, so unset SYMPHONY_REDIS_CLUSTER'
  if (isInCluster && /^redis_version:[0-6]\./m.test(info)) return 'a Redis Cluster must be of version 7 or later'
  if (/^loading:1/m.test(info)) return 'it is loading its data'
  return role !== 'member' && /^role:slave/m.test(info) ? 'it is a replica' : null
}

/** One socket to a Redis, replaced whenever it closes, falls silent or turns out to lead to one of another role. */
export class RedisSocket extends EventEmitter<{
  up: []
  down: [reason: string]
  message: [channel: string, bytes: Buffer]
  /** A node of a cluster has ended a subscription, since it no longer has the channel's slot. */
  moved: []
}> {
  /** Why there is no usable socket, or null while there is one. */
  problem: string | null = 'no answer'
  readonly #redis: Client
  readonly #service: Service
  readonly #stopChecking: Cancel
  /** Resolves when the first try to connect has ended, either way, and is null from then on. */
  #opening: Promise<void> | null
  #opened: () => void = () => {}
  #lastError: string | null = null
  #closed = false
  #retries = 0
  #unansweredBytes = 0
  #bytesRead = 0
  #silentMs = 0

  constructor(address: RedisAddress, service: Service, role: Role) {
    super()
    this.#service = service
    this.#opening = new Promise((resolve) => {
      this.#opened = () => {
        this.#opening = null
        resolve()
      }
    })
    this.#redis = withScripts(
      createClient({
        ...address,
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
      role !== 'primary',
    )
    this.#redis.on('error', (error) => {
      this.#lastError ??= messageOf(error)
      // It may have lost track of which answer is whose.
      this.replace(this.#lastError)
    })
    this.#redis.on('connecting', () => {
      this.#lastError = null
      this.#silentMs = this.#bytesRead = 0
    })
    this.#redis.on('ready', () => void this.#verify(address.db, role))
    this.#redis.on('close', () => this.#onClose())
    this.#redis.on(role === 'primary' ? 'messageBuffer' : 'smessageBuffer', (channel: Buffer, bytes: Buffer) =>
      this.emit('message', channel.toString(), bytes),
    )
    this.#redis.on('moved', () => this.emit('moved'))
    this.#stopChecking = every(systemClock, CHECK_MS, () => this.#checkSilence())
  }

  get isUp(): boolean {
    return this.problem === null
  }

  get isOpening(): boolean {
    return this.#opening !== null
  }

  /** The sharded channels that Redis has confirmed and not ended. ioredis does not say which one a `moved` is about. */
  shardChannels(): Set<string> {
    const subscriptions = this.isUp && this.#redis.condition?.subscriber
    return new Set(subscriptions ? subscriptions.channels('ssubscribe') : [])
  }

  /**
   * Fails at once while down, but waits for the first try to connect. `bytes` is how much it sends or expects, if that
   * may be much. @throws ServiceError
   */
  call<T>(command: (redis: Client) => Promise<T>, bytes = 0): Promise<T> {
    if (this.#opening) return this.#opening.then(() => this.call(command, bytes))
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
    this.#opened()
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

  async #verify(db: number, role: Role): Promise<void> {
    const { stream } = this.#redis
    try {
      // If its own SELECT fails, ioredis carries on in database 0.
      if (db !== 0) await this.#redis.select(db)
      const unfit = unfitFor(role, await this.#redis.info())
      if (unfit) throw new Error(unfit)
    } catch (error) {
      if (!stream.destroyed) this.#drop(messageOf(error))
      return
    }
    if (this.#closed || stream.destroyed) return
    this.problem = null
    this.#opened()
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
    this.#opened()
    this.emit('down', this.problem)
  }
}
