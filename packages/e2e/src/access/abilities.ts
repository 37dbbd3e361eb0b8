// Each kind of token against each route for comments and history. One server and a cluster both run it.
import { randomUUID } from 'node:crypto'
import { Symphony } from '@symphony/node'
import { expect, test } from 'vitest'
import { sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'
import { appToken } from './authenticate.ts'
import type { Deployment } from './scoped.ts'

const body = { body: 'Text' }

/** By what they need: each route, its body, and its status for one who may. The caller is Ada, and "theirs" is Bo's. */
const ROUTES = {
  read: [
    ['GET /threads', null, 200],
    ['GET /threads/theirs', null, 200],
  ],
  comment: [
    ['POST /threads', body, 201],
    ['POST /threads/theirs/comments', body, 201],
    ['PATCH /threads/theirs', { resolved: true }, 200],
    ['PATCH /threads/theirs/comments/mine', body, 200],
    ['DELETE /threads/theirs/comments/mine', null, 204],
    ['DELETE /threads/mine', null, 204],
  ],
  moderate: [
    ['PATCH /threads/theirs/comments/theirs', body, 200],
    ['DELETE /threads/theirs/comments/theirs', null, 204],
    ['DELETE /threads/theirs', null, 204],
  ],
  export: [['GET /comments/backup', null, 200]],
  import: [['PUT /comments/backup', { threads: [], deleted: [] }, 204]],
  look: [
    ['GET /versions', null, 200],
    ['GET /versions/ID/json', null, 200],
    ['GET /versions/ID/doc', null, 200],
    ['GET /versions/ID/changes', null, 200],
    ['GET /versions/current/changes', null, 200],
    ['GET /versions/current/subdocs/page/changes', null, 200],
  ],
  keep: [
    ['POST /versions', { name: 'Mine' }, 201],
    ['POST /versions/ID/restore', { roots: ['text'] }, 200],
  ],
  prune: [['DELETE /versions/ID', null, 204]],
}

const TOKENS = [
  ['read', [], ['read']],
  ['read', ['comment'], ['read', 'comment']],
  ['read', ['history'], ['read', 'look']],
  ['read', ['api'], ['read', 'export']],
  ['write', [], ['read', 'comment']],
  ['write', ['history'], ['read', 'comment', 'look', 'keep']],
  ['write', ['api'], ['read', 'comment', 'export', 'prune']],
  ['none', ['comment', 'history', 'api'], []],
]

/** With `hasHook`, the deployment has the `authenticate` hook of testing/app-hooks.js, and users have the app's tokens. */
export function abilityTests(deployment: () => Deployment, hasHook = false) {
  const signed = (claims) => sign({ rooms: undefined, ...claims }, { secret: deployment().secret })

  async function newRoom() {
    const backend = new Symphony({ url: deployment().urls[0], secret: deployment().secret })
    const room = `table-${randomUUID()}`
    await backend.createRoom(room, updateWith('text'))
    const { id } = await backend.createVersion(room, { name: 'Draft' })
    await backend.threads.create(room, { id: 'theirs', body: 'Old', author: { user: 'bo' } })
    await backend.threads.create(room, { id: 'mine', body: 'Old', author: { user: 'ada' } })
    await backend.threads.reply(room, 'theirs', { id: 'mine', body: 'Old', author: { user: 'ada' } })
    return { backend, room, id, before: await backend.threads.list(room) }
  }
  /** For all who may change nothing. */
  let unchanged: ReturnType<typeof newRoom> | undefined

  async function check(token: string | null, kinds: string[], refusal = 403) {
    const { urls } = deployment()
    const mayChange = kinds.includes('comment')
    if (!mayChange) unchanged ??= newRoom()
    const { backend, room, id, before } = await (mayChange ? newRoom() : unchanged)

    const [answers, expected] = [{}, {}]
    for (const [kind, routes] of Object.entries(ROUTES)) {
      for (const [route, json, status] of routes) {
        const [method, path] = route.replace('ID', id).split(' ')
        const response = await fetch(`${urls.at(-1).replace('ws', 'http')}/api/rooms/${room}${path}`, {
          method,
          body: json && JSON.stringify(json),
          headers: token ? { authorization: `Bearer ${token}` } : {},
        })
        await response.arrayBuffer()
        answers[route] = response.status
        expected[route] = kinds.includes(kind) ? status : refusal
      }
    }
    expect(answers).toEqual(expected)
    if (!mayChange) expect(await backend.threads.list(room)).toEqual(before)
  }

  test.each(TOKENS)('P5: comments and history with %s access and can: %j', (access, can, kinds) => {
    const claims = { rooms: { 'table-*': access }, ...(can.length > 0 && { can: { 'table-*': can } }) }
    return check(hasHook ? appToken('ada', { access, can }) : signed(claims), kinds)
  })

  test('P5: comments and history for an admin', () => check(signed({ admin: true }), Object.keys(ROUTES)))

  if (hasHook) return
  test.each([
    ['an admin with none', () => signed({ admin: true, rooms: { 'table-*': 'none' } }), 403],
    ["another room's token", () => signed({ rooms: { other: 'write' }, can: { '*': ['comment', 'history'] } }), 403],
    ['no token', () => null, 401],
  ])('P5: comments and history for %s', (_who, token, status) => check(token(), [], status))
}
