import {
  ByteQueue,
  decodeServerMessage,
  encodeClientMessage,
  type Hello,
  type ServerMessage,
  type Welcome,
} from '@symphony/protocol'
import * as Y from 'yjs'
import { Backlog } from './backlog.ts'
import type { Conversation } from './connection.ts'
import { SymphonyError } from './errors.ts'
import type { Presence } from './presence.ts'
import { applyRemote, FROM_SERVER } from './remote.ts'
import type { Saves } from './saves.ts'
import type { Line } from './transport/transport.ts'

const MAX_QUEUED_BYTES = 1024 * 1024
/** A WebSocket does not say when its queue has drained. */
const DRAIN_POLL_MS = 50
const PRESENCE_EVERY_MS = 25
export const EMPTY_UPDATE: Uint8Array = new Uint8Array([0, 0])

/** The room's side of a sync: what outlives one line. */
export interface SyncHost {
  readonly doc: Y.Doc
  readonly saves: Saves
  readonly presence: Pick<Presence<unknown>, 'announce' | 'keepAlive' | 'encode' | 'apply' | 'forgetOthers'>
  readonly limits: Welcome['limits']
  readonly canWrite: boolean
  /** Set while no edit may leave this device yet. */
  readonly hold: Promise<void> | null
  hello(): Hello
  /** Called after the sync has done its own part for the message. */
  heard(message: ServerMessage): void
  /** The server said something unreadable, so this line cannot be trusted to be complete. */
  garbled(error: SymphonyError): void
  close(error: SymphonyError): void
}

/** The `symphony.v1` protocol on one line: the handshake, then edits, presence and events. */
export class Sync implements Conversation {
  readonly #host: SyncHost
  readonly #line: Line
  /** Null until the server's step 1 is answered. That answer carries every earlier edit. */
  #backlog: Backlog | null = null
  #parts = new ByteQueue()
  /** Presence waits for the welcome, which names this server's limit. Past it, the server would close the room. */
  #welcomed = false
  #presenceChanged = false
  #presenceSentAt = 0
  #flushQueued = false
  #timer: ReturnType<typeof setTimeout> | undefined
  #ended = false

  constructor(host: SyncHost, line: Line) {
    this.#host = host
    this.#line = line
  }

  start(): void {
    this.#host.saves.newLine()
    this.#send(this.#host.hello())
    this.#send({ type: 'step1', stateVector: Y.encodeStateVector(this.#host.doc) })
    this.#host.presence.announce()
  }

  end(): void {
    this.#ended = true
    this.#backlog = null
    this.#parts = new ByteQueue()
    clearTimeout(this.#timer)
    this.#host.presence.forgetOthers()
  }

  receive(bytes: Uint8Array): void {
    try {
      const message = decodeServerMessage(bytes)
      this.#handle(message)
      if (this.#ended) return
      this.#host.heard(message)
      this.#host.presence.keepAlive()
    } catch (cause) {
      this.#host.garbled(new SymphonyError('bad_server_message', `The server sent a bad message: ${cause}`, { cause }))
    }
  }

  sendUpdate(update: Uint8Array, stateBefore: Map<number, number>): void {
    this.#backlog?.add(update, stateBefore)
    this.#queueFlush()
  }

  sendPresence(): void {
    this.#presenceChanged = true
    this.#queueFlush()
  }

  sendToken(token: string): void {
    this.#send({ type: 'token', token })
  }

  /** Says whether the event went out. */
  sendEvent(json: Uint8Array): boolean {
    if (this.#line.queuedBytes > MAX_QUEUED_BYTES) return false
    // An event often refers to an edit made just before it.
    this.#flushUpdates()
    return this.#send({ type: 'event', json })
  }

  #handle(message: ServerMessage): void {
    const { doc, saves, presence, hold } = this.#host
    switch (message.type) {
      case 'welcome':
        this.#welcomed = true
        this.#queueFlush()
        break
      case 'step1':
        if (hold) hold.then(() => this.#answer(message.stateVector))
        else this.#answer(message.stateVector)
        break
      case 'step2':
      case 'update':
        applyRemote(doc, [message.update], FROM_SERVER)
        break
      case 'awareness':
        presence.apply(message.update)
        break
      case 'saved':
        saves.acknowledge(message.count)
        break
      case 'part':
        this.#parts.push(message.bytes)
        if (message.last) this.receive(this.#takeParts())
        break
    }
  }

  #takeParts(): Uint8Array {
    const parts = this.#parts
    this.#parts = new ByteQueue()
    return parts.peek(parts.length)
  }

  #answer(stateVector: Uint8Array): void {
    if (this.#ended) return
    const { doc, saves, canWrite } = this.#host
    this.#backlog = canWrite ? new Backlog(doc) : null
    this.#send({ type: 'step2', update: canWrite ? Y.encodeStateAsUpdate(doc, stateVector) : EMPTY_UPDATE })
    saves.sent(canWrite)
  }

  /** A microtask gathers a burst without delaying a lone edit, and is not throttled in a hidden tab. */
  #queueFlush(): void {
    if (this.#flushQueued) return
    this.#flushQueued = true
    queueMicrotask(() => {
      this.#flushQueued = false
      this.#flush()
    })
  }

  #flush(): void {
    clearTimeout(this.#timer)
    if (this.#ended) return
    if (this.#line.queuedBytes > MAX_QUEUED_BYTES) {
      this.#flushIn(DRAIN_POLL_MS)
      return
    }
    this.#flushUpdates()
    if (!this.#presenceChanged || !this.#welcomed || this.#ended) return

    const sinceMs = Math.abs(Date.now() - this.#presenceSentAt)
    if (sinceMs < PRESENCE_EVERY_MS) {
      this.#flushIn(PRESENCE_EVERY_MS - sinceMs)
      return
    }
    this.#presenceChanged = false
    this.#presenceSentAt = Date.now()
    const update = this.#host.presence.encode()
    if (update) this.#send({ type: 'awareness', update })
  }

  #flushIn(delayMs: number): void {
    this.#timer = setTimeout(() => this.#flush(), delayMs)
  }

  #flushUpdates(): void {
    const updates = this.#backlog?.take(Math.min(MAX_QUEUED_BYTES, this.#host.limits.messageBytes / 2)) ?? []
    updates.forEach((update, index) => {
      this.#send({ type: 'update', update })
      this.#host.saves.sent(index === updates.length - 1)
    })
  }

  #send(message: Parameters<typeof encodeClientMessage>[0]): boolean {
    if (this.#ended) return false
    const bytes = encodeClientMessage(message)
    const limit = this.#host.limits.messageBytes
    if (bytes.length <= limit) {
      this.#line.send(bytes)
      return true
    }
    // The server would cut the upload short, and its reason could be lost in the reset.
    this.#host.close(new SymphonyError('over_limit', `A message takes ${bytes.length} bytes; the limit is ${limit}.`))
    return false
  }
}
