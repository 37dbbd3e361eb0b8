import * as Y from 'yjs'
import { guarded } from './emitter.ts'

/** The origins of the transactions that bring the server's updates, and the offline copy's. */
export const FROM_SERVER: unique symbol = Symbol('symphony')
export const FROM_COPY: unique symbol = Symbol('symphony offline')

/** Yjs rethrows what an app's observer threw, when the transaction ends. That is not the updates' fault. */
export function applyRemote(doc: Y.Doc, updates: Uint8Array[], origin: symbol): void {
  let applied = false
  try {
    const apply = () => {
      for (const update of updates) Y.applyUpdate(doc, update)
      applied = true
    }
    Y.transact(doc, apply, origin, false)
  } catch (error) {
    if (!applied) throw error
    guarded(() => {
      throw error
    })
  }
}
