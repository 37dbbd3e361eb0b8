import type * as Y from 'yjs'
import { draftOf, SharedType } from './shared-type.ts'
import { assertUnlocked } from './transactions.ts'
import { fromYjs, type Plain, toPlain, toYjs, wellFormed } from './value.ts'

/** Keys merge one by one. Of two concurrent values for a key, everyone keeps the same one. */
export class SharedMap<V = unknown> extends SharedType<Y.Map<unknown>> {
  get #entries(): Y.Map<unknown> | Map<string, unknown> {
    return draftOf<Map<string, unknown>>(this.yjs) ?? this.yjs
  }

  get size(): number {
    return this.#entries.size
  }

  get(key: string): V | undefined {
    return fromYjs(this.#entries.get(wellFormed(key, 'A key')))
  }

  has(key: string): boolean {
    return this.#entries.has(wellFormed(key, 'A key'))
  }

  set(key: string, value: V): this {
    assertUnlocked(this.yjs.doc)
    this.yjs.set(wellFormed(key, 'A key'), toYjs([value], this.yjs)[0])
    return this
  }

  /** Says whether the key was there. */
  delete(key: string): boolean {
    assertUnlocked(this.yjs.doc)
    const had = this.has(key)
    if (had) this.yjs.delete(wellFormed(key, 'A key'))
    return had
  }

  clear(): void {
    assertUnlocked(this.yjs.doc)
    this.yjs.clear()
  }

  /** The order of keys may differ between clients. */
  *keys(): IterableIterator<string> {
    yield* this.#entries.keys()
  }

  *values(): IterableIterator<V> {
    for (const content of this.#entries.values()) yield fromYjs(content)
  }

  *entries(): IterableIterator<[string, V]> {
    for (const [key, content] of this.#entries.entries()) yield [key, fromYjs(content)]
  }

  [Symbol.iterator](): IterableIterator<[string, V]> {
    return this.entries()
  }

  forEach(visit: (value: V, key: string, map: this) => void): void {
    for (const [key, value] of this) visit(value, key, this)
  }

  toJSON(): Record<string, Plain<V>> {
    return Object.fromEntries(Array.from(this, ([key, value]) => [key, toPlain(value)]))
  }
}
