import type { Awareness } from 'y-protocols/awareness'
import { isRecord } from '../untrusted.ts'

/**
 * Leaves out the carets that cannot be drawn, until the returned function is called. Tiptap trusts what others send,
 * and one caret that it cannot read makes it throw at every remote edit.
 */
export function dropMalformedCarets(awareness: Awareness): () => void {
  function check(): void {
    for (const [clientId, state] of awareness.getStates()) {
      if (clientId !== awareness.clientID && state.cursor != null && !isCaret(state)) state.cursor = null
    }
  }
  check()
  awareness.on('change', check)
  return () => awareness.off('change', check)
}

function isCaret({ cursor, user }: Record<string, unknown>): boolean {
  if (!isRecord(cursor) || !isRecord(user)) return false
  return [cursor.anchor, cursor.head].every(isPosition) && [user.name, user.color].every(isOptionalText)
}

/** A Yjs relative position, as JSON. */
function isPosition(value: unknown): boolean {
  if (!isRecord(value) || !isOptionalText(value.tname) || typeof (value.assoc ?? 0) !== 'number') return false
  const ids = [value.type, value.item].filter((id) => id != null)
  return (
    (ids.length > 0 || Boolean(value.tname)) &&
    ids.every((id) => isRecord(id) && isCount(id.client) && isCount(id.clock))
  )
}

function isOptionalText(value: unknown): boolean {
  return value == null || typeof value === 'string'
}

function isCount(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) >= 0
}
