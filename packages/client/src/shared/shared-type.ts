import type * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'
import { History } from './history.ts'
import type { YType } from './value.ts'

/** What a subscription to a shared type is told. */
export interface Change {
  /** Whether this client made it. */
  local: boolean
  /** Yjs's account of it. Read it before the listener returns. */
  events: Y.YEvent<YType>[]
}

/** A view of a Yjs type that checks what is put in. Each Yjs type has one view, so views compare with `===`. */
export abstract class SharedType<Type extends YType = YType> {
  /** The Yjs type itself, for bindings and for whatever the view lacks. */
  readonly yjs: Type

  constructor(yjs: Type) {
    this.yjs = yjs
  }

  /** An undo history of this user's edits to this type, and to whatever is nested in it. */
  newHistory(): History {
    return new History([this.yjs])
  }

  abstract toJSON(): unknown
}

/** Yjs cannot read a map or list that is not in a document yet. It keeps the content aside until then. */
export function draftOf<Draft>(type: YType): Draft | null {
  return (type as unknown as { _prelimContent: Draft | null })._prelimContent
}

/** Yjs finds a bad position only halfway through an edit, or not at all. */
export function assertRange(index: number, count: number, length: number): void {
  if (Number.isInteger(index) && Number.isInteger(count) && index >= 0 && count >= 0 && index + count <= length) return
  const range = count === 0 ? `Index ${index}` : `A count of ${count} from index ${index}`
  throw new SymphonyError('out_of_range', `${range} does not fit a length of ${length}.`)
}
