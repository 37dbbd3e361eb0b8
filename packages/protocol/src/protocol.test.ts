import { expect, test } from 'vitest'
import {
  affinityKey,
  decodeClientMessage,
  decodeRoomName,
  decodeServerMessage,
  encodeClientMessage,
  encodeServerMessage,
  MalformedError,
  roomNameProblem,
  SUBPROTOCOL,
} from './index.ts'

const bytes = (hex) => Uint8Array.from(Buffer.from(hex, 'hex'))

// Released clients depend on these very bytes. A change needs a new subprotocol.
test(`the wire format of ${SUBPROTOCOL}`, () => {
  const fromClient = {
    '00000100': { type: 'step1', stateVector: bytes('00') },
    '0001020000': { type: 'step2', update: bytes('0000') },
    '0002020000': { type: 'update', update: bytes('0000') },
    '010100': { type: 'awareness', update: bytes('00') },
    '03': { type: 'queryAwareness' },
    '6e00ac020000': { type: 'hello', token: null, clientId: 300, generation: null, initial: null },
    '6e01740101020000': { type: 'hello', token: 't', clientId: 1, generation: 0, initial: bytes('0000') },
    '71027b7d': { type: 'event', json: bytes('7b7d') },
    '72017a': { type: 'token', token: 'z' },
  }
  const json = (code, text) => `${code}${text.length.toString(16)}${Buffer.from(text).toString('hex')}`
  const fromServer = {
    '70ac02': { type: 'saved', count: 300 },
    '740101ff': { type: 'part', last: true, bytes: bytes('ff') },
    [json('6f', '{"user":null,"generation":2}')]: { type: 'welcome', user: null, generation: 2 },
    [json('71', '{"clientId":1,"user":null,"event":5}')]: { type: 'event', clientId: 1, user: null, event: 5 },
    [json('73', '{"code":"read_only","message":"m"}')]: { type: 'notice', code: 'read_only', message: 'm' },
  }
  for (const [hex, message] of Object.entries(fromClient)) {
    expect([encodeClientMessage(message), decodeClientMessage(bytes(hex))]).toEqual([bytes(hex), message])
  }
  for (const [hex, message] of Object.entries(fromServer)) {
    expect([encodeServerMessage(message), decodeServerMessage(bytes(hex))]).toEqual([bytes(hex), message])
  }
})

test.each(['', '00', '0009', '000205', '0002010000', '6e01ff000000', 'ffffffffffffffffff01'])(
  '"%s" is malformed',
  (hex) => {
    expect(() => decodeClientMessage(bytes(hex))).toThrow(MalformedError)
  },
)

test('a room name is decoded once, and compared in NFC', () => {
  const paths = ['a%2Fb', 'a%252Fb', '100%', '%E6%97%A5%E6%9C%AC', 'e%CC%81']
  expect(paths.map(decodeRoomName)).toEqual(['a/b', 'a%2Fb', '100%', '日本', '\u00e9'])
})

test('room names', () => {
  const bad = ['', 'a*', 'a\n', '\u0085', '.', 'a/../b', 'a/.', '\ud800', 'x'.repeat(257), '日'.repeat(86)]
  const good = ['a/b', '...', '.a/b.', '__proto__', ' ', '😀', 'x'.repeat(256)]
  expect(bad.filter((name) => !roomNameProblem(name))).toEqual([])
  expect(good.filter(roomNameProblem)).toEqual([])
})

test('the affinity key is the low byte of FNV-1a', () => {
  // The hashes are 0x811c9dc5, 0xe40c292c and 0xbf9cf968.
  expect(['', 'a', 'foobar'].map(affinityKey)).toEqual(['c5', '2c', '68'])
})
