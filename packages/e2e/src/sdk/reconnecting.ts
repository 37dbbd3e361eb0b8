import fc from 'fast-check'
import { expect, test } from 'vitest'

const USERS = 3
const EDITS = {
  set: (room, at) => room.newMap('map').set(`k${at % 4}`, at),
  nest: (room, at) => room.newMap('map').set(`k${at % 4}`, room.newNestedList([at])),
  grow: (room, at) =>
    room
      .newMap('map')
      .get(`k${at % 4}`)
      ?.push?.(at),
  unset: (room, at) => room.newMap('map').delete(`k${at % 4}`),
  type: (room, at) => room.newText('text').insert(at % (room.newText('text').length + 1), `${at}é`),
  erase: (room, at) => room.newText('text').length > 0 && room.newText('text').delete(at % room.newText('text').length),
}
const contentOf = (room) => [room.newMap('map'), room.newText('text'), room.newList('log')].map((type) => type.toJSON())

export function reconnectingBehaviour(start) {
  test('P2: edits made while disconnected merge afterwards', async () => {
    const world = await start()
    const { room: ada, line } = await world.joinOverLine()
    const { room: bob } = await world.join()
    ada.newText('t').insert(0, 'one two')
    await ada.saved()
    await expect.poll(() => bob.newText('t').length).toBe(7)

    line.cut()
    await expect.poll(() => ada.status).toBe('reconnecting')
    expect([ada.saveStatus, ada.broadcast('dropped')]).toEqual(['saved', false])
    ada.newText('t').delete(0, 4)
    bob.newText('t').insert(7, ' three')
    expect(ada.saveStatus).toBe('offline')
    await ada.loaded()

    line.restore()
    await Promise.all([ada.saved(), ada.synced()])
    expect([ada.status, ada.saveStatus]).toEqual(['connected', 'saved'])
    for (const room of [ada, bob]) await expect.poll(() => room.newText('t').toString()).toBe('two three')
  })

  test('P1: an edit that is lost on the way is not called saved, and is sent again', async () => {
    const world = await start()
    const { room, line } = await world.joinOverLine()
    line.stall()
    room.newMap('m').set('a', 1)
    expect((await world.join()).room.newMap('m').size).toBe(0)
    expect(room.saveStatus).toBe('saving')
    line.cut()
    line.restore()
    await room.saved()
    expect((await world.join()).room.newMap('m').get('a')).toBe(1)
  })

  test('people vanish with the line, and show again with the next sync', async () => {
    const world = await start()
    const { room: ada, line } = await world.joinOverLine(world.name, { presence: { name: 'Ada' } })
    const { room: bob } = await world.join(world.name, { presence: { name: 'Bob' } })
    const names = () => [ada, bob].map((room) => room.getOthers().map((other) => other.presence.name))
    await expect.poll(names).toEqual([['Bob'], ['Ada']])
    line.cut()
    await expect.poll(names).toEqual([[], []])
    line.restore()
    await ada.synced()
    expect(names()[0]).toEqual(['Bob'])
    // Awareness renews itself after 15 s, which must not be what brings her back.
    await expect.poll(names, { timeout: 10_000 }).toEqual([['Bob'], ['Ada']])
  })

  test('P2: a room rides out a restart of the server', async () => {
    const world = await start()
    const [{ room: ada, errors }, { room: bob }] = [await world.join(), await world.join()]
    const statuses = []
    ada.subscribe('status', (status) => statuses.push(status))
    ada.newList('l').push('before')
    await world.restart()
    ada.newList('l').push('after')
    await ada.saved()
    await expect.poll(() => bob.newList('l').toArray()).toEqual(['before', 'after'])
    await expect.poll(() => statuses).toEqual(['reconnecting', 'connected'])
    expect(errors).toEqual([])
  })

  test('P1, P2: random edits, undos, disconnects and reconnects converge and lose nothing', async () => {
    const world = await start()
    const step = fc.record({
      user: fc.nat(USERS - 1),
      action: fc.constantFrom(...Object.keys(EDITS), 'type', 'undo', 'redo', 'cut', 'stall', 'settle'),
      at: fc.nat(999),
    })

    async function play(steps, run) {
      const name = `run ${run}`
      const users = await Promise.all(Array.from({ length: USERS }, () => world.joinOverLine(name)))
      const histories = users.map(({ room }) => room.newHistory([room.newMap('map'), room.newText('text')]))
      const settle = ({ line, room }) => {
        line.restore()
        return room.saved().then(() => room.synced())
      }
      for (const [index, { user, action, at }] of steps.entries()) {
        const { room, line } = users[user]
        room.newList('log').push(index)
        if (action === 'settle') await settle(users[user])
        else if (action === 'cut' || action === 'stall') line[action]()
        else if (action === 'undo' || action === 'redo') histories[user][action]()
        else EDITS[action](room, at)
        if (at % 2 === 0) await new Promise(setImmediate)
      }
      await Promise.all(users.map(settle))

      const stored = contentOf((await world.join(name)).room)
      expect(stored[2].toSorted((a, b) => a - b)).toEqual([...steps.keys()])
      for (const { room, errors } of users) {
        await expect.poll(() => contentOf(room)).toEqual(stored)
        // Of two values that a key was given apart, one loses.
        expect(errors.filter(({ code }) => code !== 'overwritten')).toEqual([])
      }
    }

    // Side by side, since most of a run is spent waiting for a retry.
    await Promise.all(fc.sample(fc.array(step, { minLength: 80, maxLength: 80 }), { seed: 2, numRuns: 12 }).map(play))
  })
}
