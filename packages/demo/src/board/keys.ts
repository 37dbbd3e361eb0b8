type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'keyCode' | 'shiftKey'>

/** What the keys that zoom and list the shortcuts give on a US keyboard. */
const SIGNS = new Map([
  ['Minus', '-'],
  ['Equal', '+'],
  ['Slash', '?'],
])

/**
 * The key that a press means as a shortcut: a capital letter, a digit, a sign, or a name such as `Enter`.
 * What a key types comes first, so Z is where AZERTY, QWERTZ and Dvorak print it. Where a layout has no Latin letters,
 * the key's place decides.
 */
export function shortcutKey({ key, code, keyCode, shiftKey }: KeyPress): string {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase()
  if (key === '=') return '+'
  if (/^([\d+?-]|[A-Z]\w+)$/.test(key)) return key
  // AZERTY and Czech keyboards type digits only with Shift.
  if (code.startsWith('Digit') && !shiftKey) return code.slice(-1)
  if (/\p{Script=Latin}/u.test(key)) return key
  // Only the deprecated `keyCode` tells the `~` that is Shift+Z in Arabic from the `;` that Dvorak has in Z's place.
  const letter = String.fromCharCode(keyCode)
  if (/[A-Z]/.test(letter)) return letter
  if (/\p{ASCII}/u.test(key)) return key
  return code.startsWith('Key') ? code.slice(-1) : (SIGNS.get(code) ?? key)
}
