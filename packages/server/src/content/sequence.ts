import * as Y from 'yjs'
import { liveItems, type SharedType } from './items.ts'

export interface Sequence {
  /** The live items that make the content what it is. */
  items: Y.Item[]
  /** Live formats that change nothing. Any client may have tidied them away, a reader without the server's knowing. */
  idle: Set<Y.Item>
}

export function sequenceOf(type: SharedType | undefined): Sequence {
  const live = liveItems(type)
  const idle = new Set<Y.Item>()
  const active = new Map<string, string>()
  const pending = new Map<string, { item: Y.Item; json: string }>()
  const settle = (): void => {
    for (const [key, { item, json }] of pending) {
      if (json !== (active.get(key) ?? 'null')) idle.delete(item)
      active.set(key, json)
    }
    pending.clear()
  }
  for (const item of live) {
    if (item.content instanceof Y.ContentFormat) {
      idle.add(item)
      pending.set(item.content.key, { item, json: JSON.stringify(item.content.value) })
    } else if (pending.size > 0) settle()
  }
  settle()
  return { items: live.filter((item) => !idle.has(item)), idle }
}
