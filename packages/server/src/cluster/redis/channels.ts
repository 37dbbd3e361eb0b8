import { messageOf } from '../../errors.ts'
import type { Subscription } from '../../ports.ts'
import type { Link } from './link.ts'

const CHANNELS_PER_COMMAND = 500

export interface ChannelListener {
  message(bytes: Buffer): void
  /** Messages flow again, and some may have been missed. */
  interrupted(): void
}

/** Subscriptions that outlive their sockets. A channel has one listener. */
export class Channels {
  readonly #link: Link
  readonly #listeners = new Map<string, ChannelListener>()

  constructor(link: Link) {
    this.#link = link
    link.on('message', (channel, bytes) => this.#listeners.get(channel)?.message(bytes))
    link.on('up', () => this.#resubscribe())
  }

  subscribe(channel: string, listener: ChannelListener): Subscription {
    this.#listeners.set(channel, listener)
    const ready = this.#request([channel])
    // A caller need not wait for it.
    ready.catch(() => {})
    const stop = (): void => {
      if (this.#listeners.get(channel) !== listener) return
      this.#listeners.delete(channel)
      if (this.#link.isUp) this.#link.call((redis) => redis.unsubscribe(channel)).catch(() => {})
    }
    return { ready, stop }
  }

  async #request(channels: string[]): Promise<void> {
    const wasUp = this.#link.isUp
    try {
      await this.#link.call((redis) => redis.subscribe(...channels))
    } catch (error) {
      // Whether it took effect is unknown. On the next socket every channel is asked for again.
      if (wasUp) this.#link.replace(messageOf((error as Error).cause))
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
