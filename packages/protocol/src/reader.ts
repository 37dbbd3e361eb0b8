const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

/** Bytes that are not what the protocol allows. */
export class MalformedError extends Error {
  override name = 'MalformedError'
}

/** Reads lib0's encoding from untrusted bytes. Unlike lib0's decoder, it never reads past their end. */
export class Reader {
  readonly bytes: Uint8Array
  position = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
  }

  get remaining(): number {
    return this.bytes.length - this.position
  }

  byte(): number {
    const byte = this.bytes[this.position++]
    if (byte === undefined) throw new MalformedError('it ends too soon')
    return byte
  }

  uint(): number {
    let value = 0
    for (let scale = 1; scale <= 2 ** 49; scale *= 128) {
      const byte = this.byte()
      value += (byte & 0x7f) * scale
      if (byte < 0x80 && value <= Number.MAX_SAFE_INTEGER) return value
    }
    throw new MalformedError('a number is too large')
  }

  /** A number of things that follow, each of at least one byte. */
  count(): number {
    const count = this.uint()
    if (count > this.remaining) throw new MalformedError('a count is larger than the bytes left')
    return count
  }

  /** Length-prefixed bytes, as a view and not a copy. */
  block(): Uint8Array {
    const length = this.count()
    this.position += length
    return new Uint8Array(this.bytes.buffer, this.bytes.byteOffset + this.position - length, length)
  }

  string(): string {
    return decodeText(this.block())
  }

  json(): unknown {
    return parseJson(this.string())
  }

  end(): void {
    if (this.remaining !== 0) throw new MalformedError('it has trailing bytes')
  }
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes)
  } catch {
    throw new MalformedError('a string is not UTF-8')
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    throw new MalformedError('it holds invalid JSON')
  }
}
