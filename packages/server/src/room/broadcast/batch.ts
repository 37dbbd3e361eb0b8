import * as Y from 'yjs'
import { LARGE_BYTES } from '../../limits.ts'
import { totalBytes } from '../../support/bytes.ts'
import type { Member } from '../member.ts'
import type { PresenceEntry } from '../presence.ts'
import { awarenessMessage, type Message, Packet, syncMessage } from './packet.ts'

/** From this many receivers on, merging a tick's updates costs less than it saves. */
const MERGE_FROM_MEMBERS = 16
/** `Y.mergeUpdates` is worse than linear, and too slow for large updates. */
const MERGE_AT_ONCE = 100

const NOTHING: Message[] = []

export interface QueuedEvent {
  message: Uint8Array
  sender: Member | null
  /** False for one that came from another server. */
  isLocal: boolean
}

function merged(updates: Uint8Array[]): Uint8Array[] {
  const result: Uint8Array[] = []
  for (let at = 0; at < updates.length; at += MERGE_AT_ONCE) {
    const some = updates.slice(at, at + MERGE_AT_ONCE)
    if (totalBytes(some) > LARGE_BYTES) result.push(...some)
    else result.push(Y.mergeUpdates(some))
  }
  return result
}

function packetsOf(messages: Message[]): Packet[] {
  return messages.length > 0 ? [new Packet(messages)] : []
}

/**
 * What a room sends its members in one tick. Nearly everyone is sent the same packet, so it is framed once. When
 * several members sent something they get their own updates back, which is harmless. A sole sender does not.
 */
export class Batch {
  readonly events: QueuedEvent[] = []
  #updates: Uint8Array[] = []
  #soleEditor: Member | null = null

  addUpdate(update: Uint8Array, sender: Member | null): void {
    this.#soleEditor = this.#updates.length === 0 || this.#soleEditor === sender ? sender : null
    this.#updates.push(update)
  }

  /** Sends all that was gathered, with these changes of presence, and starts afresh. */
  send(members: ReadonlySet<Member>, changed: readonly PresenceEntry[]): void {
    const editor = this.#soleEditor
    const mover = changed.length === 1 ? changed[0]?.member : null
    const edits = this.#takeEdits(members.size)
    const presence = changed.length > 0 ? [awarenessMessage(changed)] : NOTHING
    const shared = packetsOf(edits.concat(presence))
    const eventsFor = this.#takeEvents()
    if (shared.length === 0 && !eventsFor) return

    for (const member of members) {
      const hasEdits = member === editor || member.isSyncing
      const packets =
        hasEdits || member === mover
          ? packetsOf((hasEdits ? NOTHING : edits).concat(member === mover ? NOTHING : presence))
          : shared
      member.send(packets, eventsFor?.(member))
    }
  }

  /** Nobody gets their own events back. */
  #takeEvents(): ((member: Member) => Packet | undefined) | null {
    if (this.events.length === 0) return null
    const events = this.events.splice(0)
    const packetOf = (some: QueuedEvent[]): Packet | undefined => packetsOf(some.map((event) => event.message))[0]
    const all = packetOf(events)
    const senders = new Set(events.map((event) => event.sender))
    return (member) => (senders.has(member) ? packetOf(events.filter((event) => event.sender !== member)) : all)
  }

  #takeEdits(receivers: number): Message[] {
    const updates = this.#updates
    if (updates.length === 0) return NOTHING
    this.#updates = []
    this.#soleEditor = null
    const outgoing = receivers >= MERGE_FROM_MEMBERS ? merged(updates) : updates
    return outgoing.map((update) => syncMessage('update', update))
  }
}
