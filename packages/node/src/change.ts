import * as Y from 'yjs'
import { assertOneYjs, explainYjsError } from './second-yjs.ts'

/** The most updates to merge in one call, since `Y.mergeUpdates` is worse than linear. */
const MERGE_BATCH = 100

function merge(updates: Uint8Array[]): Uint8Array {
  if (updates.length <= MERGE_BATCH) return Y.mergeUpdates(updates)
  const half = updates.length >> 1
  return Y.mergeUpdates([merge(updates.slice(0, half)), merge(updates.slice(half))])
}

/** Runs `change` on a scratch document, and gives only what it did: a diff would repeat every earlier deletion. */
export async function recordChange<Result>(
  state: Uint8Array | null,
  change: (doc: Y.Doc) => Result,
): Promise<{ update: Uint8Array; result: Awaited<Result> }> {
  const doc = new Y.Doc()
  try {
    if (state) Y.applyUpdate(doc, state)
    const updates: Uint8Array[] = []
    doc.on('update', (update: Uint8Array) => updates.push(update))
    const result = await doc.transact(() => change(doc))
    assertOneYjs(doc)
    return { update: merge(updates), result }
  } catch (error) {
    throw explainYjsError(error)
  } finally {
    doc.destroy()
  }
}
