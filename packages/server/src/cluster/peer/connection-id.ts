// A polling connection's id names its server. It is encrypted, so a client can neither read that address nor choose it.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto'
import type { Peer } from '../../storage/interfaces.ts'

const CIPHER = 'aes-256-gcm'
const SALT_BYTES = 16
const TAG_BYTES = 16
/** Each id has a key of its own. */
const IV = Buffer.alloc(12)

function keyFor(secret: string, salt: Uint8Array): Buffer {
  return createHmac('sha256', secret).update('symphony connection\n').update(salt).digest()
}

export function newConnectionId(secret: string, owner: Peer): string {
  const salt = randomBytes(SALT_BYTES)
  const cipher = createCipheriv(CIPHER, keyFor(secret, salt), IV)
  const encrypted = [cipher.update(`${owner.id} ${owner.address}`), cipher.final()]
  return Buffer.concat([salt, cipher.getAuthTag(), ...encrypted]).toString('base64url')
}

/** Null unless a server with one of these secrets made the id. */
export function ownerOf(secrets: readonly string[], connectionId: string): Peer | null {
  const bytes = Buffer.from(connectionId, 'base64url')
  const textAt = SALT_BYTES + TAG_BYTES
  if (bytes.length <= textAt) return null
  for (const secret of secrets) {
    const decipher = createDecipheriv(CIPHER, keyFor(secret, bytes.subarray(0, SALT_BYTES)), IV)
    const text = decipher.setAuthTag(bytes.subarray(SALT_BYTES, textAt)).update(bytes.subarray(textAt))
    try {
      decipher.final()
    } catch {
      continue
    }
    const [id = '', address = ''] = text.toString().split(' ')
    return { id, address }
  }
  return null
}
