import { catchAndLog } from '@symphony/protocol'
import * as Y from 'yjs'

/** The origins of transactions that apply updates from the server, and from the offline copy. */
export const FROM_SERVER: unique symbol = Symbol('symphony')
export const FROM_COPY: unique symbol = Symbol('symphony offline')

/**
 * Applies updates in one remote transaction, and throws only if an update is bad. Yjs also rethrows errors from the
 * app's observers when the transaction ends; those are logged.
 */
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
    catchAndLog(() => {
      throw error
    })
  }
}
