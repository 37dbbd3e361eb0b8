// Detects a second copy of Yjs in an app. One copy refuses the other's types, or silently stores them as `{}`.
import * as Y from 'yjs'
import { SymphonyError } from './error.ts'

const ADVICE =
  'Keep one copy: see "npm ls yjs", and load yjs and @symphony/node alike, both with import or both with require'

function isFromSecondYjs(struct: unknown): boolean {
  if (!(struct instanceof Y.AbstractStruct)) return true
  if (!(struct instanceof Y.Item && struct.content instanceof Y.ContentEmbed)) return false
  // A type of this copy would not have been taken for a plain value.
  return typeof Object(struct.content.embed)._integrate === 'function'
}

/** Throws if a second copy wrote to `doc`. It scans the content, since an open transaction shows no other trace. */
export function assertOneYjs(doc: Y.Doc): void {
  for (const structs of doc.store.clients.values()) {
    if (structs.some(isFromSecondYjs)) {
      throw new SymphonyError('malformed', `the change holds content from a second copy of Yjs. ${ADVICE}`)
    }
  }
}

/** Replaces Yjs's "Unexpected content type" with an error that names the likely causes. Others stay as they are. */
export function explainYjsError(error: unknown): unknown {
  if (!(error instanceof Error && error.message.startsWith('Unexpected content type'))) return error
  const message = `the change holds a value that Yjs cannot store, such as a class's instance or a type from a second copy of Yjs. ${ADVICE}`
  return new SymphonyError('malformed', message, { cause: error })
}
