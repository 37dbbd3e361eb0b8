import { randomBytes } from 'node:crypto'
import { MalformedError } from '@symphony/protocol'
import { expect } from 'vitest'
import { AWKWARD_ROOM_NAMES } from './room-names.ts'

/** Keeps one test's rooms apart from another's in the same store. */
export const newPrefix = () => `${randomBytes(4).toString('hex')}-`

export const inByteOrder = (names) => names.toSorted((a, b) => Buffer.from(a).compare(Buffer.from(b)))

/** Awkward names under a prefix, with the longest that there can be, and those that a pattern would confuse. */
export function awkwardNames(prefix) {
  const longest = ['x', '%'].map((filler) => prefix.padEnd(256, filler))
  const rest = [...AWKWARD_ROOM_NAMES, 'a%', 'a_', 'a[b]', "a'", 'a"', '\uffee', '😀', '\u{10ffff}', '\u{10ffff}z']
  return [...rest.map((name) => prefix + name).filter((name) => Buffer.byteLength(name) <= 256), ...longest]
}

export const AWKWARD_PREFIXES = [
  'a',
  'A',
  'a/',
  'a%',
  'a_',
  '%',
  '_',
  'a\\',
  'a?',
  'a[',
  "a'",
  '日',
  '\u{10ffff}',
  'no',
]

/** Follows the cursors to the end. `between` runs after each page. */
export async function allPages(list, limit, between = () => {}) {
  const items = []
  let cursor = null
  do {
    const page = await list({ cursor, limit })
    expect(page.items.length).toBeLessThanOrEqual(limit)
    items.push(...page.items)
    cursor = page.nextCursor
    await between()
  } while (cursor !== null)
  return items
}

export async function expectCursorsRefused(list) {
  for (const cursor of ['', 'nonsense', 'e30', 'WyJhIl0', '\0', 'A'.repeat(5000)]) {
    await expect(list({ cursor, limit: 10 }), cursor).rejects.toThrow(MalformedError)
  }
}
