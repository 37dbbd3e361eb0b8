import type * as Y from 'yjs'
import { SymphonyError } from '../errors.ts'
import { History } from '../history/history.ts'
import type { YType } from './yjs-internals.ts'

/** Describes a change to a shared type, for its listeners. */
export interface Change {
  /** Whether this client made it. */
  local: boolean
  /** Yjs's events for the change. Read them before the listener returns. */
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

/** Throws if a range is out of bounds. Yjs would notice only halfway through the edit, or not at all. */
export function assertRange(index: number, count: number, length: number): void {
  if (Number.isInteger(index) && Number.isInteger(count) && index >= 0 && count >= 0 && index + count <= length) return
  const range = count === 0 ? `Index ${index}` : `A count of ${count} from index ${index}`
  throw new SymphonyError('out_of_range', `${range} does not fit a length of ${length}.`)
}
