import { expect, onTestFinished, test } from 'vitest'
import { SECRET, sign } from '../testing/tokens.ts'
import { updateWith } from '../testing/updates.ts'

const MiB = 2 ** 20
const namesOf = (count) => Array.from({ length: count }, (_, index) => `room ${index}`)

/** Enters more rooms with a user's client. */
function alsoEnter({ client }, name, options) {
  const room = client.enter(name, options)
  onTestFinished(() => client.leave(name, room))
  return room
}

export function manyRoomsBehaviour(start) {
  test('P2: forty rooms of one client keep their own content and presence, and all come back', async () => {
    const world = await start()
    const [ada, bob] = [await world.joinOverLine(), await world.join()]
    const names = namesOf(40)
    const [mine, theirs] = [ada, bob].map((user) => names.map((name) => alsoEnter(user, name, { presence: { name } })))
    const seen = () => theirs.map((room) => [room.newText('t').toString(), room.getOthers()[0]?.presence.name])
    for (const room of mine) room.newText('t').insert(0, room.getRoomId())
    await expect.poll(seen).toEqual(names.map((name) => [name, name]))

    ada.line.cut()
    await expect.poll(() => mine.map(({ status }) => status)).toEqual(names.map(() => 'reconnecting'))
    for (const room of mine) room.newText('t').insert(0, '!')
    ada.line.restore()
    await expect.poll(seen).toEqual(names.map((name) => [`!${name}`, name]))
  })

  test('P5: rooms that are refused, deleted or over a limit close alone', async () => {
    const token = (name) => sign({ rooms: name === 'forbidden' ? {} : { [name]: 'write' } })
    const world = await start({ auth: 'on', secret: SECRET, limits: { documentBytes: 100_000 } }, { token })
    const ada = await world.join()
    const statuses = []
    ada.room.subscribe('status', (status) => statuses.push(status))
    const [forbidden, deleted, full] = ['forbidden', 'deleted', 'full'].map((name) => alsoEnter(ada, name))
    full.newText('t').insert(0, 'x'.repeat(150_000))
    deleted.newText('t').insert(0, 'soon gone')
    await deleted.saved()
    await world.api('deleted', { method: 'DELETE', headers: { authorization: `Bearer ${sign({ admin: true })}` } })

    await expect.poll(() => [forbidden, deleted, full].map(({ status }) => status)).toEqual(Array(3).fill('closed'))
    const outcomes = await Promise.allSettled([forbidden, deleted, full].map((room) => room.saved()))
    expect(outcomes.map(({ reason }) => reason.code)).toEqual(['forbidden', 'room_deleted', 'over_limit'])
    ada.room.newText('t').insert(0, 'still here')
    await ada.room.saved()
    expect([statuses, ada.errors]).toEqual([[], []])
  })

  test('a small room saves again and again while a huge one is sent, and while one is fetched', async () => {
    const world = await start()
    const length = 16 * MiB - 1000
    await world.api('fetched', { method: 'PUT', body: updateWith('x'.repeat(length)) })
    const ada = await world.joinOverLine()
    // At loopback's own speed, a transfer can be over before a busy disk has saved once.
    ada.line.slow(4096)
    /** Counts the saves that are made between the first and the last quarter of a transfer. */
    async function savesDuring(transfer, passedBytes) {
      const from = passedBytes()
      let [saves, isDone] = [0, false]
      const done = transfer.finally(() => (isDone = true))
      while (!isDone) {
        ada.room.newText('t').insert(0, '.')
        await ada.room.saved()
        if (Math.abs(passedBytes() - from - length / 2) < length / 4) saves++
      }
      await done
      return saves
    }

    const [fetched, sent] = [alsoEnter(ada, 'fetched'), alsoEnter(ada, 'sent')]
    expect(await savesDuring(fetched.synced(), () => ada.line.passed().down)).toBeGreaterThan(1)
    sent.newText('text').insert(0, 'y'.repeat(length))
    expect(await savesDuring(sent.saved(), () => ada.line.passed().up)).toBeGreaterThan(1)
    expect([fetched.newText('text').length, (await world.json('sent')).text.length]).toEqual([length, length])
  })

  test('a room that is left and entered again in the middle of its first sync gets it whole', async () => {
    const world = await start()
    await world.api('large', { method: 'PUT', body: updateWith('x'.repeat(2 * MiB)) })
    const ada = await world.join()
    for (let round = 0; round < 5; round++) {
      const room = ada.client.enter('large')
      ada.room.newText('t').insert(0, '.')
      await ada.room.saved()
      ada.client.leave('large', room)
    }
    const room = alsoEnter(ada, 'large')
    room.subscribe('error', (error) => ada.errors.push(error))
    await room.synced()
    expect([room.newText('text').length, ada.errors]).toEqual([2 * MiB, []])
  })

  test('an invisible user reads, edits and sees the others, and is in no presence', async () => {
    const world = await start()
    const { room: bob } = await world.join(world.name, { presence: { name: 'Bob' } })
    const seen = []
    bob.subscribe('others', (others) => seen.push(...others))
    const {
      room: ada,
      client,
      line,
    } = await world.joinOverLine(world.name, { presence: { name: 'Ada' }, visible: false })
    ada.updatePresence({ at: 1 })
    ada.awareness.setLocalStateField('cursor', 2)
    line.cut()
    await expect.poll(() => ada.status).toBe('reconnecting')
    line.restore()
    ada.newText('t').insert(0, 'unseen')
    await expect.poll(() => bob.newText('t').toString()).toBe('unseen')
    await expect.poll(() => ada.getOthers()).toMatchObject([{ presence: { name: 'Bob' } }])
    expect(await (await world.api(`${world.name}/presence`)).json()).toMatchObject({
      users: [{ presence: { name: 'Bob' } }],
    })
    expect([seen, ada.self.presence]).toEqual([[], { name: 'Ada', at: 1 }])

    // An unsaved edit keeps the room open from one visit to the next.
    for (const visible of [true, false]) {
      ada.newText('t').insert(0, '.')
      client.leave(world.name)
      expect(client.enter(world.name, { visible })).toBe(ada)
      await expect.poll(() => bob.getOthers().length).toBe(Number(visible))
    }
  })
}
