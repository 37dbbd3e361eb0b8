const utf8 = new TextEncoder()

/** A number is written as a varuint; bytes and strings are prefixed with their length. */
export type Field = number | string | Uint8Array

function uintLength(value: number): number {
  let length = 1
  for (let rest = value; rest > 0x7f; rest = Math.floor(rest / 128)) length++
  return length
}

/** Writes fields in lib0's encoding, with one allocation of the exact size. */
export function pack(fields: readonly Field[]): Uint8Array<ArrayBuffer> {
  const parts = fields.map((field) => (typeof field === 'string' ? utf8.encode(field) : field))
  let size = 0
  for (const part of parts) size += typeof part === 'number' ? uintLength(part) : uintLength(part.length) + part.length
  const bytes = new Uint8Array(size)
  let position = 0
  for (const part of parts) {
    let rest = typeof part === 'number' ? part : part.length
    for (; rest > 0x7f; rest = Math.floor(rest / 128)) bytes[position++] = 0x80 | (rest % 128)
    bytes[position++] = rest
    if (typeof part === 'number') continue
    bytes.set(part, position)
    position += part.length
  }
  return bytes
}
