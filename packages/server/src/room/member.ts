import type { Grant } from '../access/gate.ts'
import type { Refusal } from '../errors.ts'
import type { Packet } from './packet.ts'

/** A client in a room, as the room's parts see it. */
export interface Member {
  /** Whether it speaks `symphony.v1` and not only the stock protocol. */
  readonly isNative: boolean
  readonly grant: Grant
  /** The one awareness id that it speaks for. */
  clientId: number | null
  send(packets: readonly Packet[]): void
  refuse(refusal: Refusal): void
}
