import { ANONYMOUS, type Identity } from '@symphony/protocol'

/** What a connection may do in one room. */
export interface Grant extends Identity {
  /** When its token ends, in milliseconds since 1970. */
  expiresAt: number | null
}

export interface Gate {
  /** @throws Refusal */
  authorize(token: string | null, room: string): Promise<Grant>
}

export const OPEN_GRANT: Grant = { ...ANONYMOUS, expiresAt: null }

/** Lets everyone do everything. */
export const openGate: Gate = { authorize: async () => OPEN_GRANT }
