import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { measure } from './measure.ts'

function weightsOf(keyOf) {
  const doc = new Y.Doc()
  for (let step = 0; step < 10_000; step++) doc.getMap('map').set(keyOf(step), step)
  return measure([Y.encodeStateAsUpdate(doc)])
}

test('overwritten values weigh less than entries, so that a room which its history has filled can still be compacted', () => {
  const [worn, full] = [weightsOf((step) => 'xy'[step % 2]), weightsOf((step) => `key ${step}`)]
  expect([worn.structs, full.structs, full.deadWeight]).toEqual([10_000, 10_000, 0])
  expect(worn.weight).toBeLessThan(0.6 * full.weight)
  expect(worn.deadWeight).toBeGreaterThan(0.9 * worn.weight)
})
