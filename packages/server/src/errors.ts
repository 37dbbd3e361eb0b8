import { CloseCode, MalformedError } from '@symphony/protocol'

export type RefusalCode =
  | 'malformed'
  | 'bad_token'
  | 'token_expired'
  | 'forbidden'
  | 'room_deleted'
  | 'over_limit'
  | 'unavailable'
  | 'restarting'

const ANSWERS: Record<RefusalCode, { closeCode: CloseCode; status: number }> = {
  malformed: { closeCode: CloseCode.malformed, status: 400 },
  bad_token: { closeCode: CloseCode.badToken, status: 401 },
  token_expired: { closeCode: CloseCode.tokenExpired, status: 401 },
  forbidden: { closeCode: CloseCode.forbidden, status: 403 },
  room_deleted: { closeCode: CloseCode.deleted, status: 410 },
  over_limit: { closeCode: CloseCode.overLimit, status: 413 },
  unavailable: { closeCode: CloseCode.tryLater, status: 503 },
  restarting: { closeCode: CloseCode.restarting, status: 503 },
}

/** An expected "no" to a client. Its message is shown to that client. */
export class Refusal extends Error {
  override name = 'Refusal'
  readonly code: RefusalCode
  readonly closeCode: CloseCode
  readonly status: number

  constructor(code: RefusalCode, message: string) {
    super(message)
    this.code = code
    this.closeCode = ANSWERS[code].closeCode
    this.status = ANSWERS[code].status
  }
}

export function roomDeleted(): Refusal {
  return new Refusal('room_deleted', 'the room was deleted')
}

/** What a client hears of an error that is not its doing. */
export function serverFailed(): Refusal {
  return new Refusal('unavailable', 'the server failed: try again')
}

/** The refusal that a client's own bytes caused, or null if the error is not the client's doing. */
export function refusalFor(error: unknown): Refusal | null {
  if (error instanceof MalformedError) return new Refusal('malformed', `malformed message: ${error.message}`)
  return error instanceof Refusal ? error : null
}

/** A store or a peer failed to answer. Expected, and already logged once for the whole outage. */
export class ServiceError extends Error {
  override name = 'ServiceError'
}

/** Stored bytes that cannot be read: damaged, or written by a newer release. They are left as they are. */
export class UnreadableError extends Error {
  override name = 'UnreadableError'
}

/** The server cannot start. The message is one line for the operator. */
export class StartError extends Error {
  override name = 'StartError'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error)
}
