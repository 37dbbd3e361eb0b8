import assert from 'node:assert/strict'
import * as Y from 'yjs'
import { DEFAULT_LIMITS } from '../../../limits.ts'
import { applyEdits } from '../../apply.ts'
import { measure } from '../../measure.ts'
import { emptyDoc } from '../../yjs-internals.ts'

/** A live document as a server has it, with untyped roots. The guard must take all of each update. */
export function serverOf(updates) {
  const { nesting, documentBytes } = DEFAULT_LIMITS
  const doc = emptyDoc()
  function accept(update) {
    const checks = { documentBytes, maxEncoded: null, mustBeWhole: true }
    assert.equal(applyEdits(doc, [{ update, measure: measure([update]), maxNesting: nesting, checks }]).refused, null)
  }
  for (const update of updates) accept(update)
  return { doc, accept, encode: () => Y.encodeStateAsUpdate(doc) }
}
