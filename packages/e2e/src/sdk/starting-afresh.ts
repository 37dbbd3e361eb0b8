import { tempDir } from '@symphony/testkit'
import { expect, test } from 'vitest'
import * as Y from 'yjs'

const codesOf = (errors) => errors.map(({ code }) => code)

/** A room's copies that are set aside, each as its reason and what `read` makes of it. */
async function setAside(world, client, read) {
  return (await client.getSetAsideCopies(world.name)).map(({ reason, doc }) => [reason, read(doc)])
}

export function startingAfreshBehaviour(start) {
  test('disconnect keeps edits apart until connect', async () => {
    const world = await start()
    const [{ room: ada, client }, { room: bob }] = [await world.join(), await world.join()]
    await expect.poll(() => bob.getOthers().length).toBe(1)
    ada.disconnect()
    ada.disconnect()
    ada.newList('l').push('apart')
    bob.newList('l').push('meanwhile')
    await bob.saved()
    await expect.poll(() => bob.getOthers().length).toBe(0)
    expect([ada.status, ada.saveStatus, ada.newList('l').length]).toEqual(['disconnected', 'offline', 1])
    expect(await client.unsavedRooms()).toEqual([world.name])
    ada.connect()
    await Promise.all([ada.synced(), ada.saved()])
    await expect.poll(() => bob.newList('l').toArray()).toEqual(ada.newList('l').toArray())
    expect([ada.newList('l').length, await client.unsavedRooms()]).toEqual([2, []])
  })

  test('a room that is disconnected at once waits, and sends its edits when it is left', async () => {
    const world = await start()
    const { room, client } = world.enter()
    room.disconnect()
    room.newList('l').push('draft')
    const { room: bob } = await world.join()
    expect([room.status, bob.newList('l').length]).toEqual(['disconnected', 0])
    client.leave(world.name)
    await expect.poll(() => bob.newList('l').toArray()).toEqual(['draft'])
  })

  test('refused edits can be read with no offline copies, and entering again gives what the server has', async () => {
    const world = await start({ limits: { documentBytes: 4096 } })
    const { room, client, errors } = await world.join()
    room.newText('t').insert(0, 'kept ')
    await room.saved()
    room.newText('t').insert(5, 'x'.repeat(5000))
    await expect.poll(() => codesOf(errors)).toEqual(['over_limit'])
    room.newText('t').insert(0, 'last ')

    const fresh = client.enter(world.name)
    client.leave(world.name)
    await fresh.synced()
    expect([fresh.newText('t').toString(), await client.unsavedRooms()]).toEqual(['kept ', []])
    expect(() => room.newText('t').insert(0, 'left')).toThrow('The room was left')
    expect(await client.setAsideRooms()).toEqual([world.name])
    const lengthOf = (doc) => doc.getText('t').length
    expect(await setAside(world, client, lengthOf)).toEqual([['over_limit', 5010]])
    await (await client.getSetAsideCopies(world.name))[0].discard()
    expect(await setAside(world, client, lengthOf)).toEqual([])
  })

  test('a logout forgets what was set aside', async () => {
    const world = await start({ limits: { documentBytes: 4096 } })
    const { room, client, errors } = await world.join()
    room.newText('t').insert(0, 'x'.repeat(5000))
    await expect.poll(() => codesOf(errors)).toEqual(['over_limit'])
    await client.logout()
    expect(await client.getSetAsideCopies(world.name)).toEqual([])
  })

  test('saved edits that the server has lost are sent again, or are rejected if it refuses them', async () => {
    const world = await start({ dataDir: tempDir() })
    const [small, large] = [await world.join('small'), await world.join()]
    small.room.newText('t').insert(0, 'short')
    large.room.newText('t').insert(0, 'x'.repeat(5000))
    await Promise.all([small.room.saved(), large.room.saved()])
    await world.restart({ dataDir: tempDir(), limits: { documentBytes: 4096 } })
    await expect.poll(() => [large.room.status, large.room.saveStatus]).toEqual(['closed', 'rejected'])
    expect(await setAside(world, large.client, (doc) => doc.getText('t').length)).toEqual([['over_limit', 5000]])
    await expect.poll(() => world.json('small')).toEqual({ t: 'short' })
    await small.room.saved()
  })

  test('a deleted room has rejected the edits of whoever made some, and says so once', async () => {
    const world = await start()
    const [writer, onlooker] = [await world.join(), await world.join()]
    writer.room.newText('t').insert(0, 'saved')
    await writer.room.saved()
    await world.api(world.name, { method: 'DELETE' })
    await expect.poll(() => [writer, onlooker].map(({ room }) => room.status)).toEqual(['closed', 'closed'])
    expect([writer.room.saveStatus, onlooker.room.saveStatus]).toEqual(['rejected', 'saved'])
    expect(await writer.client.getSetAsideCopies(world.name)).toMatchObject([
      { reason: 'room_deleted', hasUnsaved: true },
    ])
    expect(writer.errors.map(({ message }) => message)).toEqual(['The room was deleted.'])
  })

  const LINE = { note: 'line', x: 0 }
  test.each([
    [
      'what it was in is replaced',
      (card) => card.get('note').insert(4, '!'),
      (card) => card.set('note', 'heading'),
      { note: 'line!' },
    ],
    ['another value of its key wins', (card) => card.set('x', 1), (card) => card.set('x', 2), { x: 1 }],
    ['the same value wins', (card) => card.set('x', 1), (card) => card.set('x', 1), null],
    [
      'only saved writing is deleted',
      (card) => card.get('note').insert(4, '!'),
      (card) => card.get('note').delete(0, 4),
      null,
    ],
    ['both delete', (card) => card.delete('note'), (card) => card.delete('note'), null],
  ])('offline writing is told of and kept only if a merge erases it: %s', async (_, offline, meanwhile, kept) => {
    const world = await start()
    const [ada, bob] = [await world.join(), await world.join()]
    const [first, winner] = [ada, bob].sort((a, b) => a.room.getClientId() - b.room.getClientId())
    const cardOf = ({ room }) => room.newMap('cards').get('card')
    first.room
      .newMap('cards')
      .set('card', first.room.newNestedRecord({ ...LINE, note: first.room.newNestedText('line') }))
    await expect.poll(() => cardOf(winner)).toBeDefined()
    await first.room.saved()
    first.room.disconnect()
    offline(cardOf(first))
    meanwhile(cardOf(winner))
    await winner.room.saved()
    first.room.connect()
    await Promise.all([first.room.synced(), first.room.saved()])
    await expect.poll(() => cardOf(winner).toJSON()).toEqual(cardOf(first).toJSON())

    expect([codesOf(first.errors), codesOf(winner.errors)]).toEqual([kept ? ['overwritten'] : [], []])
    const copies = await setAside(world, first.client, (doc) => doc.getMap('cards').toJSON().card)
    expect(copies).toEqual(kept ? [['overwritten', { ...LINE, ...kept }]] : [])
    expect([first.room.status, first.room.saveStatus]).toEqual(['connected', 'saved'])
  })

  test.each([
    ['TLS to a plain port', (url) => url.replace('ws:', 'wss:')],
    ['a wrong path', (url) => `${url}/wrong`],
  ])('%s is an error that says what was tried', async (_, spoil) => {
    const world = await start()
    const { room, errors } = world.enterAt(spoil(world.url))
    await expect.poll(() => codesOf(errors)).toEqual(['connection_failed'])
    expect(errors[0].message).toMatch(/by (WebSocket|long polling)/)
    expect(errors[0].message.replace('http', 'ws')).toContain(`${spoil(world.url)}/rooms by `)
    expect(room.status).toBe('connecting')
  })

  test('when two ids clash, the presence goes by the new one', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [
      await world.join(world.name, { presence: { name: 'Ada' } }),
      await world.join(),
    ]
    const clashing = Object.assign(new Y.Doc(), { clientID: ada.getClientId() })
    clashing.getText('t').insert(0, 'clash')
    await world.api(`${world.name}/doc`, { method: 'POST', body: Y.encodeStateAsUpdate(clashing) })
    await expect.poll(() => ada.doc.clientID).not.toBe(clashing.clientID)
    const { clientID } = ada.doc
    expect([ada.awareness.clientID, ada.getClientId(), ada.self.clientId]).toEqual([clientID, clientID, clientID])
    await expect.poll(() => bob.getOthers()).toMatchObject([{ clientId: clientID, presence: { name: 'Ada' } }])
    expect(ada.getOthers().map((other) => other.clientId)).not.toContain(clashing.clientID)
  })
}
