import { expect, test } from 'vitest'

export function lifecycleBehaviour(start) {
  test('initial content lands once among twenty racing creators, and never later', async () => {
    const world = await start()
    const create = (id) => world.enter(world.name, { initial: (doc) => doc.getArray('creators').push([id]) }).room
    const rooms = Array.from({ length: 20 }, (_, id) => create(id))
    expect(rooms[0].newList('creators').length).toBe(0)
    const firstSeen = await Promise.all(
      rooms.map((room) => room.synced().then(() => room.newList('creators').toArray())),
    )
    expect(firstSeen[0]).toHaveLength(1)
    expect(firstSeen).toEqual(Array(20).fill(firstSeen[0]))

    rooms[0].newList('creators').clear()
    await rooms[0].saved()
    const late = create('late')
    await late.loaded()
    expect(late.newList('creators').length).toBe(0)
  })

  test('odd names are rooms of their own, and two spellings of one name are one room', async () => {
    const world = await start()
    const names = ['a/b', 'a%2Fb', '100%', '日本', '__proto__', 'a?b#c d', 'cafe\u0301']
    for (const name of names) {
      const { room } = await world.join(name)
      room.newList('names').push(name)
      await room.saved()
    }
    for (const name of names) {
      const { room, client } = await world.join(name.normalize('NFC'))
      expect(room.newList('names').toArray()).toEqual([name])
      expect(client.enter(name)).toBe(room)
      client.leave(name)
    }
  })

  test('enter and leave are counted, and entering again gives a fresh room', async () => {
    const world = await start()
    const { client, room } = world.enter()
    const statuses = [room.status]
    room.subscribe('status', (status) => statuses.push(status))
    expect(client.enter(world.name)).toBe(room)
    client.leave(world.name)
    room.newMap('m').set('a', 1)
    await room.saved()
    client.leave(world.name)
    client.leave(world.name)
    expect(statuses).toEqual(['connecting', 'connected', 'closed'])

    const again = client.enter(world.name)
    await again.synced()
    expect(again).not.toBe(room)
    expect([again.getRoomId(), again.newMap('m').get('a')]).toEqual([world.name, 1])
  })

  test('P1: edits are still sent after the last leave, even if the room had not connected', async () => {
    const world = await start()
    const { client, room } = world.enter()
    room.newMap('m').set('a', 1)
    client.leave(world.name)
    await room.saved()
    await expect.poll(() => room.status).toBe('closed')
    expect((await world.join()).room.newMap('m').get('a')).toBe(1)
  })

  test('coming back before the edits are saved keeps them', async () => {
    const world = await start()
    const { client, room, line } = await world.joinOverLine()
    const { room: bob } = await world.join()
    line.cut()
    room.newList('l').push('before')
    client.leave(world.name)
    const again = client.enter(world.name, { presence: { back: true } })
    again.newList('l').push('after')
    line.restore()
    await again.saved()
    await expect.poll(() => bob.newList('l').toArray()).toEqual(['before', 'after'])
    await expect.poll(() => bob.getOthers()[0]?.presence).toEqual({ back: true })
    expect(again.status).toBe('connected')
  })
}
