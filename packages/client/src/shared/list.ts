import type * as Y from 'yjs'
import { assertRange, draftOf, SharedType } from './shared-type.ts'
import { assertUnlocked } from './transactions.ts'
import { fromYjs, type Plain, toPlain, toYjs } from './value.ts'

/** Concurrent insertions are all kept, in the same order for everyone. */
export class SharedList<V = unknown> extends SharedType<Y.Array<unknown>> {
  get #draft(): unknown[] | null {
    return draftOf(this.yjs)
  }

  get length(): number {
    return (this.#draft ?? this.yjs).length
  }

  get(index: number): V | undefined {
    if (!Number.isInteger(index) || index < 0 || index >= this.length) return undefined
    return fromYjs(this.#draft ? this.#draft[index] : this.yjs.get(index))
  }

  push(...items: V[]): void {
    this.insert(this.length, ...items)
  }

  insert(index: number, ...items: V[]): void {
    assertUnlocked(this.yjs.doc)
    assertRange(index, 0, this.length)
    this.yjs.insert(index, toYjs(items, this.yjs))
  }

  delete(index: number, count = 1): void {
    assertUnlocked(this.yjs.doc)
    assertRange(index, count, this.length)
    this.yjs.delete(index, count)
  }

  clear(): void {
    this.delete(0, this.length)
  }

  toArray(): V[] {
    return (this.#draft ?? this.yjs.toArray()).map((content) => fromYjs<V>(content))
  }

  [Symbol.iterator](): IterableIterator<V> {
    return this.toArray().values()
  }

  forEach(visit: (item: V, index: number, list: this) => void): void {
    for (const [index, item] of this.toArray().entries()) visit(item, index, this)
  }

  toJSON(): Plain<V>[] {
    return this.toArray().map(toPlain)
  }
}
