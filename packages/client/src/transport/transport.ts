/** The close code of a line that broke, or never opened. */
export const LOST = 1006

/** One attempt to reach a room. It carries whole messages, in order, until it closes. */
export interface Line {
  send(message: Uint8Array<ArrayBuffer>): void
  /** Bytes given to `send` that have not left this machine. */
  readonly queuedBytes: number
  /** Says goodbye after what is queued. No handler is called afterwards. */
  close(): void
  /** Drops the line without waiting for the other end. No handler is called afterwards. */
  abort(): void
}

/** None of these is called before the transport has returned its line. */
export interface LineHandlers {
  opened(): void
  received(message: Uint8Array): void
  /** Also for a line that never opened. `code` is a WebSocket close code. */
  closed(code: number, reason: string): void
}

/** Opens a line to one room. `failures` counts the attempts in a row that did not get as far as syncing. */
export type Transport = (handlers: LineHandlers, failures: number) => Line
