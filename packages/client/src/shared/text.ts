import type * as Y from 'yjs'
import { assertRange, SharedType } from './shared-type.ts'
import { assertNotLeft } from './transactions.ts'
import { wellFormed } from './value.ts'

/** A shared text that merges character by character. Positions count UTF-16 code units, as a string's do. */
export class SharedText extends SharedType<Y.Text> {
  /** The content of a nested text until it is in a document. Yjs only queues the edits until then. */
  #draft = ''

  get length(): number {
    return this.yjs.doc ? this.yjs.length : this.#draft.length
  }

  insert(index: number, text: string): void {
    assertNotLeft(this.yjs.doc)
    assertRange(index, 0, this.length)
    const content = wellFormed(text, 'Text')
    this.yjs.insert(index, content)
    if (!this.yjs.doc) this.#draft = this.#draft.slice(0, index) + content + this.#draft.slice(index)
  }

  delete(index: number, count = 1): void {
    assertNotLeft(this.yjs.doc)
    assertRange(index, count, this.length)
    this.yjs.delete(index, count)
    if (!this.yjs.doc) this.#draft = this.#draft.slice(0, index) + this.#draft.slice(index + count)
  }

  override toString(): string {
    return this.yjs.doc ? this.yjs.toString() : this.#draft
  }

  toJSON(): string {
    return this.toString()
  }
}
