import { expect, test } from 'vitest'
import { shortcutKey } from './keys.ts'

test.each([
  ['US', 'z', 'KeyZ', 90, false, 'Z'],
  ['US', '=', 'Equal', 187, false, '+'],
  ['US', '!', 'Digit1', 49, true, '!'],
  ['US', 'ArrowLeft', 'Numpad4', 37, false, 'ArrowLeft'],
  ['Russian', 'я', 'KeyZ', 90, false, 'Z'],
  ['Russian', 'Я', 'KeyZ', 0, true, 'Z'],
  ['Russian', '?', 'Digit7', 55, true, '?'],
  ['Greek', 'ζ', 'KeyZ', 90, false, 'Z'],
  ['Arabic', 'لا', 'KeyB', 66, false, 'B'],
  ['Arabic', '~', 'KeyZ', 90, true, 'Z'],
  ['Arabic', '؟', 'Slash', 191, true, '?'],
  ['Persian', '۲', 'Digit2', 50, false, '2'],
  ['Thai', 'ข', 'Minus', 189, false, '-'],
  ['AZERTY', 'z', 'KeyW', 90, false, 'Z'],
  ['AZERTY', 'w', 'KeyZ', 87, false, 'W'],
  ['AZERTY', 'é', 'Digit2', 50, false, '2'],
  ['AZERTY', '-', 'Digit6', 54, false, '-'],
  ['AZERTY', '6', 'Digit6', 54, true, '6'],
  ['QWERTZ', 'y', 'KeyZ', 89, false, 'Y'],
  ['QWERTZ', 'ß', 'Minus', 219, false, 'ß'],
  ['Dvorak', 'z', 'Slash', 90, false, 'Z'],
  ['Dvorak', ';', 'KeyZ', 186, false, ';'],
  ['BÉPO', 'à', 'KeyZ', 90, false, 'à'],
])('%s: %j on %s, with the key code %i and Shift %j, means %j', (_, key, code, keyCode, shiftKey, meant) => {
  expect(shortcutKey({ key, code, keyCode, shiftKey })).toBe(meant)
})
