import { SymphonyClient } from '@symphony/client'
import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { type PageOptions, withReusedPages } from './browser.ts'
import { type Spot, WhiteboardUser } from './whiteboard-user.ts'

/** Runs Chromium and a server with the demo for a test file, and gives the ways into that server's rooms. */
export function withWhiteboard(env: Record<string, string> = {}) {
  const openPage = withReusedPages()
  let server: Served

  beforeAll(async () => {
    server = await serve({ command: 'dev', env })
  })
  afterAll(() => server?.stop())

  /** Opens a room's link, and touches nothing. */
  async function visit(room: string, at: { httpUrl: string } = server, options?: PageOptions) {
    const user = new WhiteboardUser(await openPage(`${at.httpUrl}/?room=${encodeURIComponent(room)}`, options))
    await expect.poll(user.status).toBe('Saved')
    await user.page.getByRole('application').waitFor()
    return user
  }

  async function join(room: string, name: string, at?: { httpUrl: string }, options?: PageOptions) {
    const user = await visit(room, at, options)
    await user.rename(name)
    return user
  }

  function enterWithSdk(name: string) {
    const client = new SymphonyClient(server.url, { WebSocket })
    onTestFinished(() => client.leave(name))
    return client.enter(name)
  }

  /** Stores a square with its corner at each of these points of the board. */
  async function addSquares(name: string, corners: Spot[], side = 100) {
    const room = enterWithSdk(name)
    for (const [layer, [x, y]] of corners.entries()) {
      const fields = { kind: 'rectangle', layer, position: { x, y }, width: side, height: side }
      room.newMap('shapes').set(`${x},${y}`, room.newNestedMap(fields))
    }
    await room.saved()
  }

  return { server: () => server, openPage, visit, join, enterWithSdk, addSquares }
}
