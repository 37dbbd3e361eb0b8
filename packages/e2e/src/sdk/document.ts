import { SharedList, SharedMap, SharedText } from '@symphony/client'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as Y from 'yjs'

export function documentBehaviour(start) {
  test('P2: maps, lists and text reach the others', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [await world.join(), await world.join()]
    const values = { none: null, nan: Number.NaN, big: 5n, bytes: new Uint8Array([1, 2]), deep: { a: [1, '日本'] } }
    for (const [key, value] of Object.entries(values)) ada.newMap('map').set(key, value)
    ada.newMap('map').set('gone', 1).delete('gone')
    ada.newList('list').push('a', 'x', 'd')
    ada.newList('list').insert(2, 'b', 'c')
    ada.newList('list').delete(1)
    ada.newText('text').insert(0, 'Hello, world \ud83d')
    ada.newText('text').delete(5, 7)

    await expect.poll(() => bob.newText('text').toString()).toBe('Hello \ufffd')
    expect(ada.newText('text').toString()).toBe('Hello \ufffd')
    const [map, list] = [bob.newMap('map'), bob.newList('list')]
    expect(map.toJSON()).toEqual(values)
    expect([map.size, map.has('none'), map.has('gone')]).toEqual([5, true, false])
    expect([[...map.keys()], [...map.values()]]).toEqual([Object.keys(values), Object.values(values)])
    expect([list.toArray(), list.length, list.get(1), list.get(4)]).toEqual([['a', 'b', 'c', 'd'], 4, 'b', undefined])

    map.clear()
    await expect.poll(() => ada.newMap('map').size).toBe(0)
  })

  test('P2: nested types merge field by field, and a plain value is replaced whole', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [await world.join(), await world.join()]
    const card = ada.newNestedMap({ tags: ada.newNestedList(['a']), note: ada.newNestedText('hi') })
    expect(card.toJSON()).toEqual({ tags: ['a'], note: 'hi' })
    ada.newMap('m').set('card', card).set('plain', {})
    expect(ada.newMap('m').get('card')).toBe(card)
    await expect.poll(() => bob.newMap('m').size).toBe(2)

    const copy = bob.newMap('m').get('card')
    const classes = [copy, copy.get('tags'), copy.get('note')].map((type) => type.constructor)
    expect(classes).toEqual([SharedMap, SharedList, SharedText])
    card.set('x', 1).get('note').insert(2, '!')
    copy.set('y', 2).get('tags').push('b')
    ada.newMap('m').set('plain', { x: 1 })
    bob.newMap('m').set('plain', { y: 2 })

    const plain = ada.getClientId() > bob.getClientId() ? { x: 1 } : { y: 2 }
    const merged = { card: { x: 1, y: 2, tags: ['a', 'b'], note: 'hi!' }, plain }
    for (const room of [ada, bob]) await expect.poll(() => room.newMap('m').toJSON()).toEqual(merged)
  })

  test('a subscription is deep, hears a bundle once, and stops', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [await world.join(), await world.join()]
    const heard = []
    const listener = (map, { local }) => heard.push([map.toJSON(), local])
    bob.subscribe(bob.newMap('m'), listener)
    const nested = ada.newNestedList()
    ada.bundle(() => ada.newMap('m').set('a', 1).set('list', nested))
    await expect.poll(() => heard.length).toBe(1)
    nested.push('deep')
    await expect.poll(() => heard.length).toBe(2)
    bob.newMap('m').delete('list')
    bob.unsubscribe(bob.newMap('m'), listener)
    bob.newMap('m').clear()
    expect(heard).toEqual([
      [{ a: 1, list: [] }, false],
      [{ a: 1, list: ['deep'] }, false],
      [{ a: 1 }, true],
    ])
  })

  test('a listener that throws stops neither the others nor the room', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {})
    onTestFinished(() => logged.mockRestore())
    const world = await start()
    const [{ room: ada }, { room: bob, errors }] = [await world.join(), await world.join()]
    const fail = () => {
      throw new Error('a bug in the app')
    }
    const heard = vi.fn()
    bob.subscribe(bob.newMap('m'), fail)
    bob.subscribe('saveStatus', fail)
    bob.doc.on('update', fail)
    bob.doc.getMap('m').observe(fail)
    bob.subscribe(bob.newMap('m'), heard)

    for (const count of [1, 2]) {
      ada.newMap('m').set('a', count)
      await expect.poll(() => heard.mock.calls.length).toBe(count)
    }
    bob.newList('l').push('still sent')
    await bob.saved()
    await expect.poll(() => ada.newList('l').length).toBe(1)
    expect([bob.status, errors]).toEqual(['connected', []])
    expect(logged).toHaveBeenCalled()
  })

  test('any change to room.doc is sent, whatever its origin', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [await world.join(), await world.join()]
    const imported = new Y.Doc()
    imported.getText('imported').insert(0, 'from a file')
    Y.applyUpdate(ada.doc, Y.encodeStateAsUpdate(imported))
    ada.doc.transact(() => ada.doc.getXmlFragment('xml').push([new Y.XmlElement('p')]), 'a binding')
    await expect.poll(() => bob.doc.getXmlFragment('xml').toString()).toBe('<p></p>')
    expect(bob.newText('imported').toString()).toBe('from a file')
  })

  test("undo and redo touch only this user's edits", async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [await world.join(), await world.join()]
    const history = ada.newHistory([ada.newMap('shapes'), ada.newList('order')])
    const draw = (room, id) => room.bundle(() => [room.newMap('shapes').set(id, {}), room.newList('order').push(id)])
    const seenByBob = () => [[...bob.newMap('shapes').keys()].sort(), bob.newList('order').toArray()]
    const both = (...ids) => [ids, ids]

    draw(ada, 'a')
    await expect.poll(seenByBob).toEqual(both('a'))
    draw(bob, 'b')
    await expect.poll(() => ada.newList('order').length).toBe(2)
    history.undo()
    expect([history.canUndo(), history.canRedo()]).toEqual([false, true])
    await expect.poll(seenByBob).toEqual(both('b'))
    history.redo()
    await expect.poll(seenByBob).toEqual(both('a', 'b'))
  })

  test('P1: what is saved is there after a restart, large or only a deletion', async () => {
    const world = await start()
    const { room, client } = await world.join()
    const statuses = []
    room.subscribe('saveStatus', (status) => statuses.push(status))
    room.newText('t').insert(0, `-${'x'.repeat(3_000_000)}`)
    await room.saved()
    room.newText('t').delete(0)
    await room.saved()
    expect(statuses).toEqual(['saving', 'saved', 'saving', 'saved'])
    client.leave(world.name)

    await world.restart()
    const text = (await world.join()).room.newText('t').toString()
    expect([text.length, text[0]]).toEqual([3_000_000, 'x'])
  })

  test.each([
    ['document', { documentBytes: 10_000, messageBytes: 100_000 }],
    ['message', { messageBytes: 10_000 }],
  ])('P4: past the %s limit the room closes, and its copy stays readable', async (_, limits) => {
    const world = await start({ limits })
    const { room, errors } = await world.join()
    room.newText('t').insert(0, 'x'.repeat(20_000))
    await expect(room.saved()).rejects.toMatchObject({ code: 'over_limit' })
    expect([room.status, room.saveStatus, errors.length]).toEqual(['closed', 'rejected', 1])
    expect(room.newText('t').length).toBe(20_000)
    expect((await world.join()).room.newText('t').length).toBe(0)
  })
}
