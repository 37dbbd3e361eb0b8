import { encodeServerMessage } from '@symphony/protocol'
import * as Y from 'yjs'
import type { Member } from './member.ts'
import { awarenessMessage, Packet } from './packet.ts'
import type { Seat } from './presence.ts'

/** From this many receivers on, merging a tick's updates costs less than it saves. */
const MERGE_FROM_MEMBERS = 16
/** `Y.mergeUpdates` is worse than linear. */
const MERGE_AT_ONCE = 100

const NOTHING: Uint8Array[] = []

export interface QueuedEvent {
  message: Uint8Array
  sender: Member | null
  /** False for one that came from another server. */
  isLocal: boolean
}

function merged(updates: Uint8Array[]): Uint8Array[] {
  const result: Uint8Array[] = []
  for (let at = 0; at < updates.length; at += MERGE_AT_ONCE) {
    result.push(Y.mergeUpdates(updates.slice(at, at + MERGE_AT_ONCE)))
  }
  return result
}

function soleMember(seats: readonly Seat[]): Member | null {
  return seats.length === 1 ? (seats[0]?.member ?? null) : null
}

/**
 * A room's output for one tick. Nearly everyone is sent the same packet, so it is framed once. When several
 * people spoke they get their own words back, which is harmless; one who spoke alone is spared that.
 */
export class Outbox {
  events: QueuedEvent[] = []
  #updates: Uint8Array[] = []
  #soleEditor: Member | null = null

  addUpdate(update: Uint8Array, sender: Member | null): void {
    this.#soleEditor = this.#updates.length === 0 || this.#soleEditor === sender ? sender : null
    this.#updates.push(update)
  }

  deliver(members: ReadonlySet<Member>, seats: readonly Seat[], saved: Map<Member, number> | null): void {
    const editor = this.#soleEditor
    const mover = soleMember(seats)
    const edits = this.#takeEdits(members.size)
    const presence = seats.length ? [awarenessMessage(seats)] : NOTHING
    const { events } = this
    if (events.length > 0) this.events = []
    const allEvents = events.length > 0 ? new Packet(events.map((event) => event.message)) : null
    const senders = allEvents && new Set(events.map((event) => event.sender))
    const shared = edits.length + presence.length > 0 ? [new Packet(edits.concat(presence))] : []

    for (const member of shared.length > 0 || allEvents ? members : (saved?.keys() ?? [])) {
      let packets = shared
      if (member === editor || member === mover) {
        const rest = (member === editor ? NOTHING : edits).concat(member === mover ? NOTHING : presence)
        packets = rest.length > 0 ? [new Packet(rest)] : []
      }
      if (allEvents && member.isNative) {
        const others = senders?.has(member) ? events.filter((event) => event.sender !== member) : null
        if (others?.length !== 0) packets = [...packets, others ? new Packet(others.map((e) => e.message)) : allEvents]
      }
      const count = saved?.get(member)
      if (count !== undefined) packets = [...packets, Packet.of({ type: 'saved', count })]
      if (packets.length > 0) member.send(packets)
    }
  }

  #takeEdits(receivers: number): Uint8Array[] {
    const updates = this.#updates
    if (updates.length === 0) return NOTHING
    this.#updates = []
    this.#soleEditor = null
    const outgoing = receivers >= MERGE_FROM_MEMBERS ? merged(updates) : updates
    return outgoing.map((update) => encodeServerMessage({ type: 'update', update }))
  }
}
