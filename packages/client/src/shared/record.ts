import type * as Y from 'yjs'
import type { SharedType } from './shared-type.ts'
import type { Plain } from './value.ts'

type Key<Fields> = keyof Fields & string
type OptionalKey<Fields> = { [K in Key<Fields>]: object extends Pick<Fields, K> ? K : never }[Key<Fields>]

/** A nested map whose keys each have a type of their own. At run time it is a `SharedMap`. */
export interface SharedRecord<Fields> extends SharedType<Y.Map<unknown>> {
  get<K extends Key<Fields>>(key: K): Fields[K]
  has(key: Key<Fields>): boolean
  set<K extends Key<Fields>>(key: K, value: Exclude<Fields[K], undefined>): this
  /** Says whether the key was there. */
  delete(key: OptionalKey<Fields>): boolean
  toJSON(): { [K in keyof Fields]: Plain<Fields[K]> }
}
