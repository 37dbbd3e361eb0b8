import { randomBytes } from 'node:crypto'
import { CloseCode, type PollRequest, PollVerb } from '@symphony/protocol'
import type { Cancel } from '../ports.ts'
import type { Hub, Newcomer } from '../room/hub.ts'
import { Heartbeat } from '../transport/heartbeat.ts'
import type { Strangers } from '../transport/strangers.ts'
import { type Answer, bareReply, PollingConnection } from './connection.ts'

/** Opening costs a client one request and no socket, so it must show a good token before this many more have opened. */
const MAX_UNPROVEN = 4096
/** What a batch costs to keep, however small it is. */
const BATCH_OVERHEAD_BYTES = 256

interface Entry {
  connection: PollingConnection
  newcomer: Newcomer
  receivedBytes: number
}

const localId = (): string => randomBytes(24).toString('base64url')

/** The long-polling transport: the connections that this server opened. */
export class PollingServer {
  readonly #hub: Hub
  readonly #strangers: Strangers
  readonly #newId: () => string
  readonly #heartbeat: Heartbeat<PollingConnection>
  readonly #entries = new Map<string, Entry>()
  /** Oldest first. */
  readonly #unproven = new Set<Entry>()

  constructor(hub: Hub, strangers: Strangers, newId: () => string = localId) {
    this.#hub = hub
    this.#strangers = strangers
    this.#newId = newId
    this.#heartbeat = new Heartbeat(hub.context)
  }

  open(room: string, answer: Answer): void {
    const { context } = this.#hub
    // The hub counts open connections. These include the closed ones whose clients have not fetched the reason.
    if (this.#entries.size >= 2 * context.limits.serverConnections + MAX_UNPROVEN) {
      answer(bareReply(CloseCode.tryLater, 'the server has too many connections'))
      return
    }
    const id = this.#newId()
    const group = this.#heartbeat.nextGroup()
    const connection = new PollingConnection(context, () => {
      group.delete(connection)
      this.#entries.delete(id)
      this.#unproven.delete(entry)
      this.#strangers.forget(connection)
    })
    const entry = { connection, newcomer: this.#hub.greet(connection, room), receivedBytes: 0 }
    connection.listener = entry.newcomer
    answer(connection.farewell ?? bareReply(0, id))
    if (connection.farewell) {
      connection.destroy()
      return
    }
    group.add(connection)
    this.#entries.set(id, entry)
    for (const oldest of this.#unproven.add(entry)) {
      if (this.#unproven.size <= MAX_UNPROVEN) break
      this.#unproven.delete(oldest)
      if (!oldest.newcomer.isAuthorized) oldest.connection.destroy()
    }
  }

  /** Null if the connection is not here. Otherwise as `PollingConnection.handle`. */
  handle(request: PollRequest, answer: Answer): Cancel | null {
    const entry = this.#entries.get(request.id)
    if (!entry) return null
    const { connection, newcomer } = entry
    const cancel = connection.handle(request, answer)
    if (newcomer.isAuthorized) this.#strangers.forget(connection)
    else if (request.verb === PollVerb.send) {
      entry.receivedBytes += request.batch.length + BATCH_OVERHEAD_BYTES
      this.#strangers.charge(connection, newcomer, entry.receivedBytes)
    }
    return cancel
  }

  stop(): void {
    this.#heartbeat.stop()
    for (const connection of this.#heartbeat.connections()) connection.destroy()
  }
}
