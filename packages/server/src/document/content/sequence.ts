import { formatOf, type Item, liveItems, type SharedType } from '../yjs-internals.ts'

/** The content of a list, a text or an XML node. */
export interface Sequence {
  /** The live items that make the content what it is. */
  items: Item[]
  /** Live formats that change nothing. Any client may have tidied them away, a reader without the server's knowing. */
  redundant: Set<Item>
}

export function sequenceOf(type: SharedType | undefined): Sequence {
  const live = liveItems(type)
  const redundant = new Set<Item>()
  const active = new Map<string, string>()
  const pending = new Map<string, { item: Item; json: string }>()
  const settle = (): void => {
    for (const [key, { item, json }] of pending) {
      if (json !== (active.get(key) ?? 'null')) redundant.delete(item)
      active.set(key, json)
    }
    pending.clear()
  }
  for (const item of live) {
    const format = formatOf(item)
    if (format) {
      redundant.add(item)
      pending.set(format.key, { item, json: JSON.stringify(format.value) })
    } else if (pending.size > 0) settle()
  }
  settle()
  return { items: live.filter((item) => !redundant.has(item)), redundant }
}
