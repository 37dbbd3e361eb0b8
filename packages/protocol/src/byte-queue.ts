const LENGTH_BYTES = 4

/** Joins messages into a stream that may be cut anywhere: each has its length before it, in four bytes. */
export function streamOf(messages: readonly Uint8Array[]): Uint8Array {
  const stream = new Uint8Array(messages.reduce((size, { length }) => size + LENGTH_BYTES + length, 0))
  const view = new DataView(stream.buffer)
  let at = 0
  for (const message of messages) {
    view.setUint32(at, message.length)
    stream.set(message, at + LENGTH_BYTES)
    at += LENGTH_BYTES + message.length
  }
  return stream
}

/** Buffers the bytes of a stream that are not yet acknowledged, or not yet a whole message. */
export class ByteQueue {
  /** The stream positions at which the buffered bytes start and end. */
  start = 0
  end = 0
  readonly #chunks: Uint8Array[] = []

  get length(): number {
    return this.end - this.start
  }

  get pieces(): number {
    return this.#chunks.length
  }

  push(chunk: Uint8Array): void {
    if (chunk.length > 0) this.#chunks.push(chunk)
    this.end += chunk.length
  }

  /** A copy of the first bytes. */
  peek(atMost: number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(Math.min(atMost, this.length))
    let at = 0
    for (const chunk of this.#chunks) {
      if (at >= bytes.length) break
      bytes.set(chunk.subarray(0, bytes.length - at), at)
      at += chunk.length
    }
    return bytes
  }

  dropTo(position: number): void {
    let whole = 0
    for (const chunk of this.#chunks) {
      if (this.start >= position) break
      const count = Math.min(chunk.length, position - this.start)
      this.start += count
      if (count === chunk.length) whole++
      else this.#chunks[whole] = chunk.subarray(count)
    }
    this.#chunks.splice(0, whole)
  }

  /** The size of the next message, or 0 until that is known. */
  get nextBytes(): number {
    return this.length < LENGTH_BYTES ? 0 : new DataView(this.peek(LENGTH_BYTES).buffer).getUint32(0)
  }

  /** Takes the next message, if all of it is here. */
  shift(): Uint8Array | null {
    const size = LENGTH_BYTES + this.nextBytes
    if (this.length < size) return null
    const message = this.peek(size).subarray(LENGTH_BYTES)
    this.dropTo(this.start + size)
    return message
  }
}
