import { randomUUID } from 'node:crypto'
import type { Logger } from 'pino'
import type { Context } from '../../context.ts'
import { listenTo } from '../../support/listeners.ts'
import { Service } from '../../support/service.ts'
import { DeliveryQueue } from './queue.ts'
import { type Message, Sender, type WebhookTarget } from './sender.ts'

const STOP_MS = 2000
/** Losses that are closer together than this belong to one outage. */
const DROPS_APART_MS = 600_000

/** Sends a webhook for each checkpoint and deletion. The target has passed `checkWebhook`. */
export function startWebhooks(
  { clock, events }: Pick<Context, 'clock' | 'events'>,
  target: WebhookTarget,
  logger: Logger,
): { stop(): Promise<void> } {
  const sender = new Sender(clock, target)
  const receiver = new Service('webhook receiver', logger)
  const queue = new DeliveryQueue(clock, { send, dropped })
  let droppedCount = 0
  let droppedAt = -Infinity
  let isStopped = false
  let stopping: Promise<void> | undefined

  async function send(message: Message): Promise<boolean> {
    try {
      await sender.send(message)
      receiver.answered()
      return true
    } catch (error) {
      if (!isStopped) receiver.failed(error)
      return false
    }
  }

  /** Logs the first of a run of losses. */
  function dropped(count: number, reason: string): void {
    if (!stopping && clock.now() - droppedAt > DROPS_APART_MS) logger.warn({ reason }, 'webhooks are being dropped')
    droppedAt = clock.now()
    droppedCount += count
  }

  function enqueue(type: Message['type'], room: string): void {
    queue.add({ id: `msg_${randomUUID()}`, type, room, at: clock.date() })
  }

  const stopListening = listenTo(events, {
    checkpointed: ({ room }) => enqueue('room.updated', room),
    deleted: (room) => enqueue('room.deleted', room),
  })

  async function finish(): Promise<void> {
    stopListening()
    await queue.finish(STOP_MS)
    isStopped = true
    sender.close()
    if (droppedCount > 0) logger.warn({ count: droppedCount }, 'webhooks were dropped since the start')
  }

  return { stop: () => (stopping ??= finish()) }
}
