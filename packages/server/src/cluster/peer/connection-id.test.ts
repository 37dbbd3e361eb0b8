import { expect, test } from 'vitest'
import { newConnectionId, ownerOf } from './connection-id.ts'

const OWNER = { id: 'a', address: '127.0.0.1:4401' }

test('an id names its server to whoever has the secret, also after a newer one is put first', () => {
  const id = newConnectionId('old', OWNER)
  expect(ownerOf(['new', 'old'], id)).toEqual(OWNER)
  expect(ownerOf(['new'], id)).toBeNull()
  expect(Buffer.from(id, 'base64url').includes(OWNER.address)).toBe(false)
  expect(newConnectionId('old', OWNER)).not.toBe(id)
})

test('an id that is changed or cut anywhere names nobody', () => {
  const bytes = Buffer.from(newConnectionId('secret', OWNER), 'base64url')
  for (const at of bytes.keys()) {
    const changed = Buffer.from(bytes.map((byte, index) => (index === at ? byte ^ 1 : byte)))
    for (const bad of [changed, bytes.subarray(0, at)])
      expect(ownerOf(['secret'], bad.toString('base64url'))).toBeNull()
  }
})
