import { KEEPALIVE_BYTES } from '@symphony/protocol'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { SymphonyClient } from '../client.ts'

// Other files share this worker's modules, before and after.
vi.hoisted(() => void vi.resetModules())
afterAll(() => {
  vi.doUnmock('./fallback.ts')
  vi.resetModules()
})

const site = vi.hoisted(() => ({ hasOldFiles: true, downloads: 0 }))
vi.mock('./fallback.ts', (original) => {
  if (!site.hasOldFiles) throw new TypeError('Failed to fetch dynamically imported module')
  site.downloads++
  return original()
})

test('a tab that outlives a deployment of its app can still poll, when its sockets come to be blocked', async () => {
  const [sockets, requests] = [[], []]
  class Socket {
    constructor() {
      if (sockets.push(this) > 1) queueMicrotask(() => this.onclose({ code: 1006, reason: '' }))
    }
    send() {}
    close() {}
  }
  vi.stubGlobal('fetch', async (url) => new Response('', { status: requests.push(url) && 200 }))
  onTestFinished(() => vi.unstubAllGlobals())
  const client = new SymphonyClient('ws://server', { WebSocket: Socket })
  onTestFinished(() => client.logout())
  client.enter('room')
  await expect.poll(() => sockets).toHaveLength(1)
  await vi.dynamicImportSettled()
  // The page may be offline, and a browser never repeats an import that failed.
  expect(site.downloads).toBe(0)

  sockets[0].onmessage({ data: KEEPALIVE_BYTES })
  await vi.dynamicImportSettled()
  site.hasOldFiles = false
  sockets[0].onclose({ code: 1006, reason: '' })
  await expect
    .poll(() => requests, { timeout: 5000 })
    .toContainEqual(expect.stringContaining('http://server/rooms?shard='))
})
