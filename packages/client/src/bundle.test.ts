import { expect, test } from 'vitest'
import { BUDGET_BYTES, bundle, bundleSizes } from './testing/bundle.ts'

test('the SDK bundles for browsers, and adds no more than its budget to Yjs', async () => {
  expect((await bundleSizes()).added).toBeLessThanOrEqual(BUDGET_BYTES)
})

test.each(['node:events', 'events'])('an import of %s would fail that bundle', async (name) => {
  await expect(bundle(`export * from '${name}'`)).rejects.toThrow('Could not resolve')
})
