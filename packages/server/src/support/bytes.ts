import type { Field, Reader } from '@symphony/protocol'

export function totalBytes(blocks: readonly Uint8Array[]): number {
  let total = 0
  for (const block of blocks) total += block.length
  return total
}

/** A counted list of blocks, for `pack`. */
export function blockList(blocks: readonly Uint8Array[]): Field[] {
  return [blocks.length, ...blocks]
}

export function readBlockList(reader: Reader): Uint8Array[] {
  return Array.from({ length: reader.count() }, () => reader.block())
}

/** The same memory as a Buffer. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}
