import { Symphony } from '@symphony/node'
import { tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import * as Y from 'yjs'
import { runHere } from '../testing/run-here.ts'
import { guardedServerHere } from '../testing/server-here.ts'
import { testCluster } from '../testing/services.ts'
import { all, write } from './testing/backend.ts'

/** Calls a room's routes with a user's own token. */
async function callAs(backend, url, user, method, path, body) {
  const token = await backend.token({ user, rooms: { '*': 'write' }, can: { '*': ['api', 'history'] } })
  const response = await fetch(`${url}/api/rooms/${path}`, {
    method,
    body,
    headers: { authorization: `Bearer ${token}` },
  })
  return { status: response.status, text: await response.text() }
}

function setting(key) {
  const doc = new Y.Doc()
  doc.getMap('map').set(key, 1)
  return Y.encodeStateAsUpdate(doc)
}

const briefs = async (backend, room, options) =>
  (await all(backend.versions(room, options))).map(({ automatic, authors }) => [automatic, ...authors])

/** Each look reads a list from S3. */
const SLOWLY = { timeout: 60_000, interval: 500 }

const SOON = { SYMPHONY_VERSION_INTERVAL: '500ms' }

test('automatic versions have their authors on every page, through deletions, and in a backup', async () => {
  const { server, backend, env } = await guardedServerHere(SOON)
  async function edit(user, path) {
    const before = (await briefs(backend, 'plan')).length
    expect((await callAs(backend, server.httpUrl, user, 'POST', path, setting(user))).status).toBe(204)
    await expect.poll(() => briefs(backend, 'plan')).toHaveLength(before + 1)
  }
  await backend.createRoom('plan')
  await edit('ada', 'plan/doc')
  await edit('bo', 'plan/subdocs/page/doc')
  await edit('cy', 'plan/doc')
  expect(await backend.createVersion('plan', { name: 'Same' })).toMatchObject({ automatic: false, authors: [] })
  expect(await briefs(backend, 'plan', { limit: 1 })).toEqual([[false], [true, 'cy'], [true, 'bo'], [true, 'ada']])
  const [, , ofBo] = await all(backend.versions('plan'))
  expect(await all(backend.changes('plan', ofBo.id, { subdoc: 'page' }))).toMatchObject([{ user: 'bo' }])
  await backend.deleteVersion('plan', ofBo.id)
  expect(await briefs(backend, 'plan')).toEqual([[false], [true, 'bo', 'cy'], [true, 'ada']])

  const [folder, other] = [tempDir(), await guardedServerHere()]
  expect((await runHere(['export', folder], env)).code).toBe(0)
  expect((await runHere(['import', folder], other.env)).code).toBe(0)
  expect(await all(other.backend.versions('plan'))).toEqual(await all(backend.versions('plan')))
})

test('a restore takes roots, changes come in pages, and only an admin passes the limit of named versions', async () => {
  const { server, backend } = await guardedServerHere({ SYMPHONY_MAX_NAMED_VERSIONS: '2' })
  const fill = (value) =>
    backend.edit('plan', (doc) => {
      for (const root of ['a', 'b']) doc.getMap(root).set('key', value)
    })
  const post = (path, body) =>
    callAs(backend, server.httpUrl, 'ada', 'POST', `plan/versions${path}`, JSON.stringify(body))
  await fill(1)
  const { id } = await backend.createVersion('plan', { name: 'One' })
  await fill(2)
  await backend.subdocs.applyUpdate('plan', 'page', setting('stays'))
  expect((await backend.listChanges('plan', 'current', { limit: 1, since: id })).nextCursor).not.toBeNull()
  expect(await all(backend.changes('plan', 'current', { limit: 1 }))).toMatchObject([{ value: 2 }, { value: 2 }])

  for (const roots of [[], 'a', [1]]) {
    expect(await post(`/${id}/restore`, { roots })).toEqual({ status: 400, text: expect.stringContaining('roots') })
  }
  const { kept } = await backend.restoreVersion('plan', id, { roots: ['a'] })
  expect(kept).toMatchObject({ automatic: false, authors: ['@symphony/node'] })
  expect(await backend.getJson('plan')).toEqual({ a: { key: 1 }, b: { key: 2 } })
  expect(await backend.subdocs.getJson('plan', 'page')).toEqual({ map: { stays: 1 } })

  expect([(await post('', { name: 'Three' })).status, (await post(`/${id}/restore`)).status]).toEqual([413, 413])
  await backend.createVersion('plan', { name: 'Three' })
  expect(await all(backend.versions('plan'))).toHaveLength(3)
})

test('a cluster keeps no version twice, makes up for a server that stops, and lets them expire', async () => {
  const env = { SYMPHONY_ROUTING: 'false', SYMPHONY_VERSION_INTERVAL: '1s', SYMPHONY_VERSION_RETENTION: '10s' }
  // The first server's own interval never comes, so only the others can keep what it took.
  const cluster = await testCluster({
    servers: 3,
    env,
    envOf: (at) => (at === 0 ? { SYMPHONY_VERSION_INTERVAL: '1h' } : {}),
  })
  onTestFinished(() => cluster.stop())
  const [a, b, c] = cluster.servers.map(({ url }) => new Symphony({ url, secret: cluster.secret }))
  /** The text of each version that was ever listed, by its id. */
  const seen = new Map()
  async function texts(room) {
    for await (const { id } of b.versions(room))
      if (!seen.has(id)) seen.set(id, (await b.getVersionJson(room, id)).text)
    return [...seen.values()]
  }
  await write(b, 'shared', 'b')
  await write(c, 'shared', 'c')
  await expect.poll(() => texts('shared'), SLOWLY).toContain('bc')

  await write(a, 'left', 'a')
  await cluster.servers[0].kill('SIGTERM')
  await expect.poll(() => texts('left'), SLOWLY).toContain('a')
  const kept = await texts('shared')
  expect(kept).toEqual([...new Set(kept)])
  for (const room of ['shared', 'left']) await expect.poll(() => all(b.versions(room)), SLOWLY).toEqual([])
})
