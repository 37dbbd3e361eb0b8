import { readFileSync } from 'node:fs'
import { DEFAULT_LIMITS } from '@symphony/server/internal'
import { expect, test } from 'vitest'
import { limitsFrom } from './limits.ts'
import { flagOf, readSettings, variableOf } from './read.ts'
import { SETTINGS, type SettingName } from './table.ts'

const NAMES = Object.keys(SETTINGS) as SettingName[]

test('a flag wins over a variable, and a variable over the default unless it is empty', () => {
  const env = { SYMPHONY_PORT: 'never read', SYMPHONY_DATA_DIR: 'data', SYMPHONY_HOST: '' }
  expect(readSettings(NAMES, { port: '0', demo: true }, env)).toMatchObject({
    port: 0,
    demo: true,
    dataDir: 'data',
    host: '127.0.0.1',
  })
})

test.each([
  ['1000', 1000],
  ['64KiB', 65_536],
  ['1.5 mib', 1_572_864],
  ['2MB', 2_000_000],
])('the size %s is %i bytes, and a message may have twice that', (text, bytes) => {
  const limits = limitsFrom(readSettings(NAMES, { maxDocumentBytes: text }, {}))
  expect(limits).toMatchObject({ documentBytes: bytes, messageBytes: 2 * bytes })
})

test.each([
  ...['-1', '65536', '80.5', '0x50', '1e3', '80\n'].map((text) => ['port', text]),
  ...['0', '0.1', '16M', 'MiB', '1GiB', '1constructor'].map((text) => ['maxDocumentBytes', text]),
  ['host', 'http://localhost'],
  ['auth', 'false'],
  ['cloudwatchNamespace', 'AWS/ECS'],
  ['demo', 'maybe'],
  ['logLevel', 'loud'],
  ['maxConnections', '0'],
] as [SettingName, string][])('%s refuses %j, naming where it came from', (name, text) => {
  expect(() => readSettings(NAMES, { [name]: text }, {})).toThrow(`${flagOf(name)} needs `)
  expect(() => readSettings(NAMES, {}, { [variableOf(name)]: text })).toThrow(`${variableOf(name)} needs `)
})

test("the default limits are the server's own", () => {
  const { memoryBytes, userConnections, ...fixed } = limitsFrom(readSettings(NAMES, {}, {}))
  expect(DEFAULT_LIMITS).toMatchObject(fixed)
  // The server works these out.
  expect([memoryBytes, userConnections]).toEqual([undefined, undefined])
})

test('the manual lists every setting with its default', () => {
  const manual = readFileSync(new URL('../../../../docs/settings.md', import.meta.url), 'utf8')
  for (const name of NAMES) {
    const fallback = SETTINGS[name].default
    expect(manual).toContain(`| \`${variableOf(name)}\` | \`${flagOf(name)}\` | ${fallback ? `\`${fallback}\` ` : ''}|`)
  }
})
