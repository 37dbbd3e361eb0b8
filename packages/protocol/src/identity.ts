export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

export type Access = 'write' | 'read'

/** A connection's user and access, as the server verified them. */
export interface Identity {
  user: string | null
  info: Record<string, Json> | null
  access: Access
}

/** The identity of a connection without a token, and of a presence state without {@link IDENTITY_FIELD}. */
export const ANONYMOUS: Identity = { user: null, info: null, access: 'write' }

/** The awareness field in which the server states an {@link Identity}. What a client puts there is overwritten. */
export const IDENTITY_FIELD = 'symphony'

/** The awareness field that holds an SDK user's presence. */
export const PRESENCE_FIELD = 'presence'
