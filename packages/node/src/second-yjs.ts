// Two copies of Yjs do not know each other's types. One refuses the other's, or silently stores it as `{}`.
import * as Y from 'yjs'
import { SymphonyError } from './error.ts'

const ADVICE =
  'Keep one copy: see "npm ls yjs", and load yjs and @symphony/node alike, both with import or both with require'

function isForeign(struct: unknown): boolean {
  if (!(struct instanceof Y.AbstractStruct)) return true
  if (!(struct instanceof Y.Item && struct.content instanceof Y.ContentEmbed)) return false
  // A type of this copy would not have been taken for a plain value.
  return typeof Object(struct.content.embed)._integrate === 'function'
}

/** It reads the content, since a second copy that joins an open transaction leaves no other trace. */
export function refuseSecondYjs(doc: Y.Doc): void {
  for (const structs of doc.store.clients.values()) {
    if (structs.some(isForeign)) {
      throw new SymphonyError('malformed', `the change holds content from a second copy of Yjs. ${ADVICE}`)
    }
  }
}

/** Yjs says no more than this of any value that it cannot store. Other errors stay as they are. */
export function explained(error: unknown): unknown {
  if (!(error instanceof Error && error.message.startsWith('Unexpected content type'))) return error
  const message = `the change holds a value that Yjs cannot store, such as a class's instance or a type from a second copy of Yjs. ${ADVICE}`
  return new SymphonyError('malformed', message, { cause: error })
}
