// What is published on a room's channel. The first byte tells which:
//   e<id> <previous>\n<payload>   an entry, from append.lua
//   n                             an entry too large to publish, from append.lua
//   s<message>                    a signal
import type { Follower } from '../../ports.ts'

const ENTRY = 'e'.charCodeAt(0)
const SIGNAL = 's'.charCodeAt(0)
const SPACE = ' '.charCodeAt(0)
const NEWLINE = '\n'.charCodeAt(0)
const SIGNAL_HEADER = Buffer.of(SIGNAL)

export function encodeSignal(message: Uint8Array): Buffer {
  return Buffer.concat([SIGNAL_HEADER, message])
}

/** Anything but an entry or a signal sends the follower to the journal, which is never wrong. */
export function deliver(news: Buffer, follower: Follower): void {
  if (news[0] === SIGNAL) {
    follower.signal(news.subarray(1))
    return
  }
  const space = news.indexOf(SPACE)
  const newline = news.indexOf(NEWLINE)
  if (news[0] !== ENTRY || space < 0 || newline < space) {
    follower.interrupted()
    return
  }
  follower.entry({
    id: news.toString('latin1', 1, space),
    previous: news.toString('latin1', space + 1, newline) || null,
    payload: news.subarray(newline + 1),
  })
}
