// Reads shared types by their items, because a server's roots have no kind and must not be given one.
import type * as Y from 'yjs'

// biome-ignore lint/suspicious/noExplicitAny: Yjs's types are invariant in their event, which is never used here
export type SharedType = Y.AbstractType<any>

/** The items of a list, a text or an XML node that are not deleted, formats included. */
export function liveItems(type: SharedType | undefined): Y.Item[] {
  const items: Y.Item[] = []
  for (let item = type?._start; item; item = item.right) if (!item.deleted) items.push(item)
  return items
}

/** The entries of a map, or the attributes of any other type, that are not deleted. */
export function liveEntries(type: SharedType | undefined): [string, Y.Item][] {
  return type ? [...type._map].filter(([, item]) => !item.deleted) : []
}
