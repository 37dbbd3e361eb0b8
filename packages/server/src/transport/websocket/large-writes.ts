import type { Socket } from 'node:net'
import { MiB } from '../../limits.ts'

/** The kernel copies up to a few MiB at a write, which takes about a millisecond for each. */
const BYTES_PER_TURN = 4 * MiB

const waiting: Array<{ socket: Socket; bytes: number }> = []

function writeSome(): void {
  let taken = 0
  for (let left = BYTES_PER_TURN; left > 0 && taken < waiting.length; taken++) left -= waiting[taken]?.bytes ?? 0
  const due = waiting.splice(0, taken)
  if (waiting.length > 0) setImmediate(writeSome)
  for (const { socket } of due) socket.uncork()
}

/** Holds back what is written to the socket from now on until its turn, so that other rooms are served between large writes. */
export function awaitTurn(socket: Socket, bytes: number): void {
  socket.cork()
  if (waiting.push({ socket, bytes }) === 1) setImmediate(writeSome)
}
