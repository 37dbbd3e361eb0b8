import { expect, test } from 'vitest'

const presences = (room) => room.getOthers().map((other) => other.presence)

export function presenceBehaviour(start) {
  test('presence is merged, shared, and gone on leaving', async () => {
    const world = await start()
    const ada = await world.join(world.name, { presence: { name: 'Ada', cursor: null } })
    const { room: bob } = await world.join()
    await expect.poll(() => presences(bob)).toEqual([{ name: 'Ada', cursor: null }])
    for (let x = 1; x <= 50; x++) ada.room.updatePresence({ cursor: { x } })

    const presence = { name: 'Ada', cursor: { x: 50 } }
    const user = { clientId: ada.room.getClientId(), user: null, info: null, access: 'write', presence }
    expect(ada.room.self).toEqual(user)
    await expect.poll(() => bob.getOthers()).toEqual([user])
    ada.client.leave(world.name)
    await expect.poll(() => bob.getOthers()).toEqual([])
  })

  test('self, the others and each user keep their identity until they change', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }, { room: cy }] = [await world.join(), await world.join(), await world.join()]
    await expect.poll(() => ada.getOthers().length).toBe(2)
    const [self, others] = [ada.self, ada.getOthers()]
    const heard = []
    ada.subscribe('others', (users) => heard.push(users))

    ada.updatePresence({})
    bob.awareness.setLocalStateField('caret', 3)
    await expect.poll(() => ada.awareness.getStates().get(bob.getClientId()).caret).toBe(3)
    expect(ada.getOthers()).toBe(others)

    bob.updatePresence({ x: 1 })
    await expect.poll(() => heard.length).toBe(1)
    const isCy = (user) => user.clientId === cy.getClientId()
    expect(heard[0]).toBe(ada.getOthers())
    expect(heard[0].find(isCy)).toBe(others.find(isCy))
    expect(ada.self).toBe(self)
  })

  test('events reach the others in order, and neither the sender nor another room', async () => {
    const world = await start()
    const users = [await world.join(), await world.join(), await world.join('elsewhere')]
    const heard = users.map(({ room }) => {
      const events = []
      room.subscribe('event', (event) => events.push(event))
      return events
    })
    const [ada, bob] = users.map(({ room }) => room)
    const from = (room, event) => ({ event, clientId: room.getClientId(), user: null })
    expect([ada.broadcast({ n: 1 }), ada.broadcast(null)]).toEqual([true, true])
    await expect.poll(() => heard[1].length).toBe(2)
    bob.broadcast('back')
    await expect.poll(() => heard).toEqual([[from(bob, 'back')], [from(ada, { n: 1 }), from(ada, null)], []])
  })

  test('P4: too many events are reported, and the room stays open', async () => {
    const world = await start({ limits: { eventsPerSecond: 5 } })
    const { room, errors } = await world.join()
    for (let event = 0; event < 50; event++) room.broadcast(event)
    await expect.poll(() => errors[0]?.code).toBe('event_rate')
    room.newMap('m').set('a', 1)
    await room.saved()
    expect(room.status).toBe('connected')
  })

  test('P4: first presence over a lowered limit is an error event, and the room stays open', async () => {
    const world = await start({ limits: { presenceBytes: 500 } })
    const { room: ada, errors } = await world.join(world.name, { presence: { note: 'x'.repeat(600) } })
    const { room: bob } = await world.join()
    await expect.poll(() => errors.map((error) => error.code)).toEqual(['presence_too_large'])
    ada.updatePresence({ note: 'short' })
    await expect.poll(() => presences(bob)).toEqual([{ note: 'short' }])
  })

  test('first presence may use a raised limit', async () => {
    const world = await start({ limits: { presenceBytes: 200_000 } })
    const presence = { note: 'x'.repeat(100_000) }
    const [{ errors }, { room: bob }] = [await world.join(world.name, { presence }), await world.join()]
    await expect.poll(() => presences(bob)).toEqual([presence])
    expect(errors).toEqual([])
  })

  test("P4: presence or an event over the server's limit is refused here, and the room stays open", async () => {
    const world = await start({ limits: { presenceBytes: 500 } })
    const [{ room: ada, errors }, { room: bob }] = [await world.join(), await world.join()]
    const large = 'é'.repeat(300)
    expect(() => ada.updatePresence({ large })).toThrow(expect.objectContaining({ code: 'presence_too_large' }))
    expect(() => ada.broadcast(large)).toThrow(expect.objectContaining({ code: 'event_too_large' }))
    ada.awareness.setLocalStateField('large', large)
    await expect.poll(() => errors.map((error) => error.code)).toEqual(['presence_too_large'])

    ada.awareness.setLocalStateField('large', null)
    ada.updatePresence({ small: true })
    await expect.poll(() => presences(bob)).toEqual([{ small: true }])
  })
}
