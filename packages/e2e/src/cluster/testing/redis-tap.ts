import { tcpTap } from '@symphony/testkit'

export type Passes = Parameters<typeof tcpTap>[1]

/** Whether a message from Redis is a published one. */
export const isPublished = (message: Buffer) => /^\*3\r\n\$\d+\r\ns?message\r\n/.test(message.toString('latin1', 0, 32))

/** Where the RESP2 value that begins at `start` ends, or null if it is not whole yet. */
function endOf(bytes: Buffer, start = 0): number | null {
  const lineEnd = bytes.indexOf('\r\n', start)
  if (lineEnd < 0) return null
  const type = String.fromCharCode(bytes[start])
  const length = Number(bytes.toString('latin1', start + 1, lineEnd))
  let end = lineEnd + 2
  if (type === '$' && length >= 0) end += length + 2
  if (type === '*') for (let item = 0; item < length && end !== null; item++) end = endOf(bytes, end)
  return end !== null && end <= bytes.length ? end : null
}

/**
 * A line to Redis that shows each command, reply and published message to `passes`, and silently loses those that it
 * refuses. TCP's chunks would not do: one can hold several of them, or a part of one.
 */
export const redisTap = (redisPort: number, passes: Passes) => tcpTap(redisPort, passes, endOf)
