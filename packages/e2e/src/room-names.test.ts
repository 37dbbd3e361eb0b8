import { expect, test } from 'vitest'
import { appendText, joinStock, knock, readText, testServer } from './testing/harness.ts'
import { upgradeStatus } from './testing/stock-client.ts'
import { query } from './testing/store.ts'

const NAMES = [
  ...['a/b', 'a%2Fb', 'A/B', 'a//b', 'a/b/', '100%', '日本', '__proto__', 'constructor', 'a b', 'a+b', 'a?b#c', '...'],
  ...["'; DROP TABLE journal; --", '1', '01', '1.0', 'caf\u00e9', 'x'.repeat(256)],
]

test('P1: each odd name is a room of its own, in the journal and in snapshots', async () => {
  const server = await testServer()
  const readAll = () => Promise.all(NAMES.map((name) => readText(server, name)))
  await Promise.all(NAMES.map((name) => appendText(server, name, name)))
  expect(await readAll()).toEqual(NAMES)

  await server.restart()
  expect(await readAll()).toEqual(NAMES)

  await server.stop()
  const stored = query<{ room: string }>(server.dataDir, 'SELECT room FROM snapshots').map(({ room }) => room)
  expect(stored.sort()).toEqual(NAMES.toSorted())
  await server.restart()
  expect(await readAll()).toEqual(NAMES)
})

test("a stock client's path is decoded once, or taken as it stands, and compared in NFC", async () => {
  const server = await testServer()
  const roomOfPath = {
    'a/b': 'a/b',
    'a%2Fb': 'a/b',
    'a%252Fb': 'a%2Fb',
    '100%': '100%',
    '100%25': '100%',
    日本: '日本',
    'cafe\u0301': 'caf\u00e9',
    'a/b?shard=3f': 'a/b',
  }
  for (const room of new Set(Object.values(roomOfPath))) await appendText(server, room, room)
  for (const [path, room] of Object.entries(roomOfPath)) {
    const { doc } = await joinStock(server, path)
    expect(doc.getText('text').toString(), path).toBe(room)
  }
})

test('a bad name is refused, and connecting alone stores nothing', async () => {
  const server = await testServer()
  for (const name of ['', 'a*', 'a\u0000b', 'a\nb', 'a/../b', './a', 'x'.repeat(257), '日'.repeat(86)]) {
    expect(await upgradeStatus(server.url, encodeURIComponent(name)), name).toBe(400)
    expect(await (await knock(server, name)).closed, name).toEqual({
      code: 4400,
      reason: expect.stringContaining('name'),
    })
  }
  for (const path of ['..', 'a/../b', '%2e%2e/a']) expect(await upgradeStatus(server.url, path), path).toBe(400)

  expect(await readText(server, 'visited')).toBe('')
  await joinStock(server, 'visited')
  await server.stop()
  expect(query(server.dataDir, 'SELECT room FROM snapshots UNION SELECT room FROM journal')).toEqual([])
})
