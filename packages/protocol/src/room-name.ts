export const MAX_ROOM_NAME_BYTES = 256

const utf8 = new TextEncoder()

/** Says what is wrong with a room's name, or null if nothing is. Names are compared in Unicode NFC. */
export function roomNameProblem(name: string): string | null {
  if (name === '') return 'a room name cannot be empty'
  if (/[\p{Cc}*]/u.test(name)) return 'a room name cannot contain control characters or "*"'
  if (/\p{Cs}/u.test(name)) return 'a room name must be well-formed Unicode'
  if (/(^|\/)\.\.?(\/|$)/.test(name)) return 'a room name cannot have a "." or ".." segment'
  if (utf8.encode(name.normalize('NFC')).length > MAX_ROOM_NAME_BYTES) {
    return `a room name is at most ${MAX_ROOM_NAME_BYTES} bytes`
  }
  return null
}

/** Reads a name from a URL's path: decoded once, or taken as it stands where it cannot be decoded. */
export function decodeRoomName(encoded: string): string {
  try {
    return decodeURIComponent(encoded).normalize('NFC')
  } catch {
    return encoded.normalize('NFC')
  }
}

/** The key that balancers hash on: the low byte of the name's 32-bit FNV-1a hash, as two hex digits. */
export function affinityKey(name: string): string {
  let hash = 0x811c9dc5
  for (const byte of utf8.encode(name)) hash = Math.imul(hash ^ byte, 0x01000193)
  return (hash & 0xff).toString(16).padStart(2, '0')
}
