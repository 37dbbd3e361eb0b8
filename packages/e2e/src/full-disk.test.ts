import { execFileSync } from 'node:child_process'
import { Symphony } from '@symphony/node'
import { INSTALL_TIMEOUT_MS, requireProgram, type Served } from '@symphony/testkit'
import { beforeAll, expect, test } from 'vitest'
import { appendText, join, knock, readText, testServer } from './testing/harness.ts'
import { restartHere } from './testing/server-here.ts'
import { smallDisk } from './testing/small-disk.ts'
import { SECRET, sign } from './testing/tokens.ts'
import { typed, updateWith } from './testing/updates.ts'

let prlimit: string
beforeAll(async () => {
  prlimit = await requireProgram('prlimit')
}, INSTALL_TIMEOUT_MS)

/** With a file size limit of 0, the kernel fails each of the server's writes, as it does on a full disk. */
function limitFiles(server: Served, bytes: 0 | 'unlimited') {
  execFileSync(prlimit, ['--pid', String(server.pid), `--fsize=${bytes}:`])
}

const complaints = (server: Served) => server.output().match(/"level":"(warn|error)"/g)?.length ?? 0

test('P1: on a full disk nothing is called saved, and all is once there is space again', async () => {
  const server = await testServer()
  await appendText(server, 'notes', 'old kept')
  const [typist, eraser, early, idle] = await Promise.all([1, 2, 3, 4].map(() => join(server, 'notes')))
  const [first, second] = typed('<first', ' second>')

  limitFiles(server, 0)
  typist.text.insert(8, ' new')
  await expect.poll(() => complaints(server)).toBeGreaterThan(0)
  eraser.text.delete(0, 4)
  early.send({ type: 'update', update: second })
  // It changes nothing, but a report on it would vouch for what the room holds.
  idle.send({ type: 'update', update: Uint8Array.of(0, 0) })
  const clients = [typist, eraser, early, idle]
  await expect.poll(() => idle.text.toString()).toBe('kept new')
  for (const client of clients) await client.sync()
  expect(clients.map((client) => client.savedCount)).toEqual([0, 0, 0, 0])

  limitFiles(server, 'unlimited')
  await Promise.all(clients.map((client) => client.saved()))
  await restartHere(server)
  const reader = await join(server, 'notes')
  expect(reader.text.toString()).toBe('kept new')
  reader.send({ type: 'update', update: first })
  await expect.poll(() => readText(server, 'notes')).toContain('<first second>')
})

test('P1: a later write does not vouch for an earlier one that failed', async () => {
  const server = await testServer()
  const writer = await join(server, 'notes')
  limitFiles(server, 0)
  writer.text.insert(0, 'failed, ')
  await expect.poll(() => complaints(server)).toBeGreaterThan(0)
  limitFiles(server, 'unlimited')
  writer.text.insert(8, 'then written')

  await writer.saved()
  await restartHere(server)
  expect(await readText(server, 'notes')).toBe('failed, then written')
})

test('P1: a shutdown that cannot store its rooms says so, and harms nothing that was saved', async () => {
  const server = await testServer({ env: { SYMPHONY_DRAIN_SECONDS: '1' } })
  await appendText(server, 'notes', 'saved')
  const writer = await join(server, 'notes')
  limitFiles(server, 0)
  writer.text.insert(5, ' unsaved')
  await writer.sync()

  expect(await server.kill('SIGTERM')).toEqual({ code: 1, signal: null })
  expect(server.output()).toContain('could not stop cleanly')
  await writer.closed
  expect(writer.savedCount).toBe(0)
  await restartHere(server)
  expect(await readText(server, 'notes')).toBe('saved')
})

const MiB = 2 ** 20

async function serverOn(megabytes: number) {
  const disk = await smallDisk(megabytes)
  const { dataDir, through } = disk
  const server = await testServer({ dataDir, through, env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET } })
  return { disk, server, backend: new Symphony({ url: server.url, secret: SECRET, retries: 0 }) }
}

test('P5, P6: deleting and revoking work on a disk that another program keeps full, also after a restart', async () => {
  const { disk, server, backend } = await serverOn(64)
  const rooms = ['a', 'b', 'c']
  for (const room of rooms) {
    await backend.createRoom(room, updateWith(`<secret of ${room}>`.repeat(100_000)))
    await backend.applyUpdate(room, updateWith(`<secret of ${room}>, in the journal`))
    for (const name of 'xyz') await backend.createVersion(room, { name })
  }
  await backend.createRoom('kept', updateWith('kept'))

  for (const room of rooms) {
    const token = sign({ sub: room, admin: true })
    const typist = await join(server, room, { token })
    const { versions } = await backend.listVersions(room)
    disk.fill()
    typist.text.insert(0, 'x'.repeat(8 * MiB))
    await typist.sync()
    await backend.revoke({ user: room })
    disk.fill()
    await backend.deleteVersion(room, versions[0].id)
    disk.fill()
    await backend.deleteRoom(room)
    disk.fill()
    await expect.poll(() => disk.contains(`<secret of ${room}>`), { interval: 500 }).toBe(false)
    await expect.poll(async () => (await backend.listRooms()).rooms.map(({ id }) => id)).not.toContain(room)
    if (room === 'b') await server.restart()
    expect((await (await knock(server, 'kept', { token })).closed).code).toBe(4403)
  }

  await server.restart()
  for (const room of rooms) await expect(backend.getRoom(room)).rejects.toMatchObject({ code: 'room_deleted' })
  expect(await backend.getJson('kept')).toEqual({ text: 'kept' })
})

test('P6: rooms that fill the disk leave the kept space alone, and deleting them lets edits be saved again', async () => {
  const { backend } = await serverOn(24)
  const create = (room: string) => backend.createRoom(room, updateWith('x'.repeat(MiB)))
  for (let round = 0; round < 2; round++) {
    const rooms = []
    const fill = async () => {
      for (;;) await create(`${round}/${rooms.length}`).then(({ id }) => rooms.push(id))
    }
    await expect(fill()).rejects.toMatchObject({ status: 503 })
    expect(rooms.length).toBeGreaterThan(5)
    await backend.revoke({ user: 'ada' })
    for (const room of rooms) await backend.deleteRoom(room)
  }
  await create('after')
})

test('P6: the space that revocations have used is kept again once the disk has room', async () => {
  const { disk, backend } = await serverOn(8)
  await backend.createRoom('plan')
  await backend.deleteRoom('plan')
  await expect.poll(() => disk.sizeOf('symphony.db-wal')).toBeLessThan(64 * 1024)
  const keptBytes = disk.sizeOf('reserve')
  for (let round = 0; disk.sizeOf('reserve') >= keptBytes; round++) {
    expect(round).toBeLessThan(10)
    disk.fill()
    await Promise.all(Array.from({ length: 50 }, (_, at) => backend.revoke({ user: `${round} ${at}`.padEnd(256) })))
  }
  disk.empty()
  await expect.poll(() => disk.sizeOf('reserve')).toBeGreaterThanOrEqual(keptBytes)
})
