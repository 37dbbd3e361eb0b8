import { tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as Y from 'yjs'
import { addPage, openPage, pagesOf, textOf, write } from '../testing/pages.ts'

const reported = (errors) => errors.map(({ code, subdoc }) => [code, subdoc])

/** What a newcomer reads in the page at this path. */
async function stored(world, ...path) {
  const { room, client } = await world.join()
  let page = room.doc
  for (const key of path) page = await openPage(page, key)
  client.leave(world.name)
  return textOf(page)
}

async function setAside(world, client) {
  return (await client.getSetAsideCopies(world.name)).map(({ reason, subdoc, doc }) => [reason, subdoc, textOf(doc)])
}

/** A world in which Ada has saved the page "a", and has it open. */
async function withPage(start, serverOptions) {
  const world = await start(serverOptions)
  const ada = await world.join()
  const page = addPage(ada.room.doc, 'a', 'one')
  await ada.room.saved()
  return { world, ...ada, page }
}

export function subdocsBehaviour(start) {
  test('one syncs both ways once it is loaded, and not before', async () => {
    const { world, room: ada, page } = await withPage(start)
    const { room: bob } = await world.join()
    const bobs = pagesOf(bob.doc).get('a')
    write(page, ' two')
    expect(ada.saveStatus).toBe('saving')
    await ada.saved()
    expect([ada.saveStatus, textOf(bobs), bobs.isLoaded]).toEqual(['saved', '', false])

    bobs.load()
    await bobs.whenLoaded
    expect([textOf(bobs), bobs.isSynced]).toEqual(['one two', true])
    write(bobs, ' three')
    await expect.poll(() => textOf(page)).toBe('one two three')
    expect(ada.getOthers().map(({ clientId }) => clientId)).toEqual([bob.getClientId()])
    expect(await world.json()).toEqual({ pages: { a: { guid: 'a' } } })
  })

  test('those with autoLoad load by themselves, at any depth, with all that was put in before they were inserted', async () => {
    const world = await start()
    const [{ room: ada }, { room: bob }] = [world.enter(), await world.join()]
    const book = new Y.Doc({ autoLoad: true })
    addPage(addPage(book, 'chapter', 'I', { autoLoad: true }), 'note', 'aside', { shouldLoad: false })
    ada.newMap('pages').set('book', book)
    await ada.saved()
    const chapter = () => pagesOf(pagesOf(bob.doc).get('book')).get('chapter')
    await expect.poll(() => textOf(chapter())).toBe('I')
    expect(pagesOf(chapter()).get('note').shouldLoad).toBe(false)
    expect(textOf(await openPage(chapter(), 'note'))).toBe('aside')
  })

  test('an edit to one that is not loaded loads it', async () => {
    const { world } = await withPage(start)
    const { room } = await world.join()
    const page = pagesOf(room.doc).get('a')
    page.getMap('meta').set('title', 'Unread')
    await room.saved()
    await expect.poll(() => textOf(page)).toBe('one')
    const { room: later } = await world.join()
    expect((await openPage(later.doc, 'a')).getMap('meta').toJSON()).toEqual({ title: 'Unread' })
  })

  test('destroy unloads it and still sends its edits, and a new instance may be edited before it has loaded', async () => {
    const { world, room, page, errors } = await withPage(start)
    const warn = vi.spyOn(console, 'log')
    onTestFinished(() => warn.mockRestore())
    page.getText('text').observe(() => page.destroy())
    write(page, ' two')
    await room.saved()
    expect([await stored(world, 'a'), textOf(pagesOf(room.doc).get('a'))]).toEqual(['one two', ''])

    const again = pagesOf(room.doc).get('a')
    again.load()
    again.getText('early').insert(0, 'before it loaded')
    await Promise.all([again.whenSynced, room.saved()])
    const bobs = await openPage((await world.join()).room.doc, 'a')
    for (const each of [again, bobs]) {
      expect([textOf(each), each.getText('early').toString()]).toEqual(['one two', 'before it loaded'])
    }
    write(bobs, ' three')
    await expect.poll(() => textOf(again)).toBe('one two three')
    expect([textOf(page), errors, warn.mock.calls]).toEqual(['one two', [], []])
  })

  test('instances with one guid are one document, also with no connection and under another parent', async () => {
    const { world, room, page } = await withPage(start)
    room.disconnect()
    const twin = pagesOf(addPage(room.doc, 'folder')).set('twin', new Y.Doc({ guid: 'a' }))
    const third = pagesOf(room.doc).set('third', new Y.Doc({ guid: 'a' }))
    for (const each of [twin, page, third]) write(each, '!')
    expect([page, twin, third].map(textOf)).toEqual(Array(3).fill('one!!!'))
    pagesOf(room.doc).delete('a')
    room.connect()
    write(twin, '?')
    await room.saved()
    expect([await stored(world, 'folder', 'twin'), await stored(world, 'third')]).toEqual(['one!!!?', 'one!!!?'])
  })

  test('one that holds itself does not load without end', async () => {
    const world = await start()
    const { room } = await world.join()
    const page = addPage(room.doc, 'a', 'one', { autoLoad: true })
    addPage(page, 'a', '', { autoLoad: true })
    await room.saved()
    expect(await stored(world, 'a', 'a', 'a')).toBe('one')
  })

  test.each([
    ['a history', (pages) => pages.newHistory()],
    ["Yjs's undo manager", (pages) => new Y.UndoManager(pages.yjs)],
  ])('one that is removed with unsent edits comes back whole by %s', async (_, historyOf) => {
    const { world, room, page } = await withPage(start)
    const { room: bob } = await world.join()
    write(await openPage(bob.doc, 'a'), ' bob')
    await expect.poll(() => textOf(page)).toBe('one bob')
    const history = historyOf(room.newMap('pages'))
    write(page, ' last')
    room.newMap('pages').delete('a')
    await room.saved()
    await expect.poll(() => pagesOf(bob.doc).size).toBe(0)

    history.undo()
    expect([page.isDestroyed, pagesOf(room.doc).get('a').shouldLoad]).toEqual([true, false])
    await expect.poll(() => pagesOf(bob.doc).size).toBe(1)
    for (const { doc } of [room, bob]) expect(textOf(await openPage(doc, 'a'))).toBe('one bob last')
  })

  test("Yjs's undo manager takes back only this user's edits inside one", async () => {
    const { world, page } = await withPage(start)
    const bobs = await openPage((await world.join()).room.doc, 'a')
    const undo = new Y.UndoManager(page.getText('text'))
    write(page, ' ada')
    await expect.poll(() => textOf(bobs)).toBe('one ada')
    write(bobs, ' bob')
    await expect.poll(() => textOf(page)).toBe('one ada bob')
    undo.undo()
    await expect.poll(() => textOf(bobs)).toBe('one bob')
  })

  test('it disconnects and connects with its room, and its edits wait meanwhile', async () => {
    const { world, room, client, page } = await withPage(start)
    const bob = await world.join()
    const bobs = await openPage(bob.room.doc, 'a')
    room.disconnect()
    write(page, ' apart')
    bobs.getText('text').insert(0, 'meanwhile ')
    await bob.room.saved()
    expect([page.isSynced, room.saveStatus, await client.unsavedRooms()]).toEqual([false, 'offline', [world.name]])
    expect([textOf(page), await stored(world, 'a')]).toEqual(['one apart', 'meanwhile one'])
    await addPage(room.doc, 'new', 'shown at once').whenLoaded

    room.connect()
    await page.whenSynced
    expect(textOf(page)).toBe('meanwhile one apart')
    await room.saved()
    expect([await stored(world, 'new'), await client.unsavedRooms()]).toEqual(['shown at once', []])
  })

  test('P1: its edits are still sent after the last leave, even one from inside its listener', async () => {
    const { world, room, client, page } = await withPage(start)
    room.disconnect()
    page.getText('text').observe(() => client.leave(world.name))
    write(page, ' two')
    await room.saved()
    await expect.poll(() => room.status).toBe('closed')
    expect([await stored(world, 'a'), room.saveStatus, await setAside(world, client)]).toEqual(['one two', 'saved', []])
  })

  test('a merge that erases what was written in it offline is told of, and that is kept', async () => {
    const { world, room, client, page, errors } = await withPage(start)
    page.getArray('lines').push([new Y.Text('line')])
    await room.saved()
    room.disconnect()
    page.getArray('lines').get(0).insert(4, '!')
    const { room: bob } = await world.join()
    ;(await openPage(bob.doc, 'a')).getArray('lines').delete(0)
    await bob.saved()
    room.connect()
    await expect.poll(() => reported(errors)).toEqual([['overwritten', 'a']])
    const [{ subdoc, doc }] = await client.getSetAsideCopies(world.name)
    expect([subdoc, doc.getArray('lines').toJSON()]).toEqual(['a', ['line!']])
  })

  test('"initial" takes empty ones, and refuses one with content', async () => {
    const world = await start()
    expect(() => world.enter(world.name, { initial: (doc) => addPage(doc, 'a', 'lost?') })).toThrow(
      'fill a subdocument',
    )
    const { room } = await world.join(world.name, { initial: (doc) => addPage(doc, 'a') })
    write(await openPage(room.doc, 'a'), 'one')
    await room.saved()
    expect(await stored(world, 'a')).toBe('one')
  })

  test('one that is inserted at once does not keep "initial" from landing', async () => {
    const world = await start()
    const { room } = world.enter(world.name, { initial: (doc) => write(doc, 'initial') })
    addPage(room.doc, 'a', 'one')
    await room.saved()
    expect([await stored(world), await stored(world, 'a')]).toEqual(['initial', 'one'])
  })

  test('odd guids are documents of their own', async () => {
    const world = await start()
    const { room } = await world.join()
    const guids = ['a/b', 'a*doc:b', 'a%2Fb', '100%', '日本', '__proto__', 'caf\u00e9', 'cafe\u0301', 'half \ud83d']
    for (const [at, guid] of guids.entries()) write(pagesOf(room.doc).set(`${at}`, new Y.Doc({ guid })), `${at}`)
    await room.saved()
    const { room: bob } = await world.join()
    for (const at of guids.keys()) expect(textOf(await openPage(bob.doc, `${at}`))).toBe(`${at}`)
  })

  test.each([
    ['size', { documentBytes: 4096 }, 'b', 'x'.repeat(5000), /4096/],
    ['number', { subdocs: 1 }, 'b', 'two', /limit of 1 subdocuments/],
    ['depth', { subdocDepth: 1 }, 'b', 'two', /limit of 1 levels/],
    ['length of a guid', {}, 'b'.repeat(300), 'two', /guid/],
    ['length of a name', {}, 'b'.repeat(20_000), 'two', /guid|name/],
  ])(
    'one past the limit on %s is reported and set aside, and the rest goes on',
    async (_, limits, guid, words, why) => {
      const { world, room, client, page, errors } = await withPage(start, { limits })
      const refused = addPage(page, guid, words)
      write(page, ' more')
      await expect(room.saved()).rejects.toMatchObject({ code: 'subdoc_refused', subdoc: guid })
      expect(reported(errors)).toEqual([['subdoc_refused', guid]])
      expect(errors[0].cause.message).toMatch(why)
      expect([room.status, room.saveStatus, await stored(world, 'a')]).toEqual(['connected', 'rejected', 'one more'])
      write(refused, '!')
      expect([await client.unsavedRooms(), await client.setAsideRooms()]).toEqual([[], [world.name]])

      pagesOf(page).delete(guid)
      await room.saved()
      expect([room.saveStatus, await setAside(world, client)]).toEqual(['saved', [['over_limit', guid, `${words}!`]]])
    },
  )

  test('a wait for one that is refused ends with the reason, and a wait for one that is destroyed does not', async () => {
    const { world, room, page } = await withPage(start, { limits: { subdocDepth: 1, documentBytes: 4096 } })
    const deep = pagesOf(page).set('b', new Y.Doc({ guid: 'b', shouldLoad: false }))
    deep.load()
    const refusal = { code: 'subdoc_refused', subdoc: 'b', cause: { code: 'over_limit' } }
    await expect(deep.whenLoaded).rejects.toMatchObject(refusal)
    await expect(deep.whenSynced).rejects.toMatchObject(refusal)
    expect(deep.isLoaded).toBe(false)

    const unwanted = addPage(room.doc, 'c')
    const ended = vi.fn()
    unwanted.whenLoaded.then(ended, ended)
    unwanted.destroy()
    write(page, 'x'.repeat(5000))
    await expect.poll(() => page.isSynced).toBe(false)
    await expect(page.whenSynced).rejects.toMatchObject({ code: 'subdoc_refused', subdoc: 'a' })
    expect([await page.whenLoaded, await stored(world, 'a'), ended.mock.calls]).toEqual([page, 'one', []])
  })

  test('one that was refused starts afresh when it is destroyed and loaded again', async () => {
    const { world, room, page, errors } = await withPage(start, { limits: { documentBytes: 4096 } })
    write(page, 'x'.repeat(5000))
    await expect.poll(() => reported(errors)).toEqual([['subdoc_refused', 'a']])
    page.destroy()
    write(await openPage(room.doc, 'a'), ' two')
    await room.saved()
    expect(await stored(world, 'a')).toBe('one two')
  })

  test('leaving waits for the others when one was refused', async () => {
    const { world, room, client, page, errors } = await withPage(start, { limits: { documentBytes: 4096 } })
    addPage(room.doc, 'b', 'x'.repeat(5000))
    await expect.poll(() => errors.length).toBe(1)
    room.disconnect()
    write(page, ' two')
    client.leave(world.name)
    await expect.poll(() => room.status).toBe('closed')
    expect([await stored(world, 'a'), room.saveStatus]).toEqual(['one two', 'rejected'])
  })

  test.each([
    ['room_deleted', (world) => world.api(world.name, { method: 'DELETE' })],
    ['room_reset', (world) => world.api(`${world.name}/compact`, { method: 'POST' })],
  ])('%s is one error of the room, and sets aside what its subdocuments had not sent', async (code, end) => {
    const { world, room, client, page, errors } = await withPage(start)
    const bob = await world.join()
    await openPage(bob.room.doc, 'a')
    room.disconnect()
    write(page, ' unsent')
    expect((await end(world)).ok).toBe(true)
    if (code === 'room_deleted') await world.api(world.name, { method: 'PUT' })
    room.connect()
    await expect(room.saved()).rejects.toMatchObject({ code, message: expect.stringMatching(/^The room/) })
    await expect.poll(() => bob.room.status).toBe('closed')
    for (const each of [errors, bob.errors]) expect(reported(each)).toEqual([[code, undefined]])
    expect(await setAside(world, client)).toContainEqual([code, 'a', 'one unsent'])

    const { room: fresh } = await world.join()
    if (code === 'room_deleted') addPage(fresh.doc, 'a')
    expect(textOf(await openPage(fresh.doc, 'a'))).toBe(code === 'room_reset' ? 'one' : '')
  })

  test('a logout forgets their unsaved edits', async () => {
    const { world, room, client, page, errors } = await withPage(start)
    room.disconnect()
    write(page, ' unsent')
    await client.logout()
    expect([reported(errors), await client.unsavedRooms()]).toEqual([[['logged_out', undefined]], []])
    expect([await setAside(world, client), await stored(world, 'a')]).toEqual([[], 'one'])
  })

  test('saved edits that the server has lost are sent again', async () => {
    const { world, room, page } = await withPage(start, { dataDir: tempDir() })
    await world.restart({ dataDir: tempDir() })
    await expect.poll(() => page.isSynced).toBe(false)
    await page.whenSynced
    await room.saved()
    expect(await stored(world, 'a')).toBe('one')
  })

  test('P1: two users write in 200 of them, and the server restarts halfway', async () => {
    const world = await start()
    const [ada, bob] = [await world.join(), await world.join()]
    const guids = Array.from({ length: 200 }, (_, at) => `page ${at}`)
    const pages = guids.map((guid) => addPage(ada.room.doc, guid, guid, { autoLoad: true }))
    await pages[20].whenSynced
    await expect.poll(() => pagesOf(bob.room.doc).size).toBe(200)
    for (const page of pagesOf(bob.room.doc).values()) page.getText('reply').insert(0, `to ${page.guid}`)
    await world.restart()
    await Promise.all([ada.room.saved(), bob.room.saved()])

    const expected = guids.map((guid) => [guid, `to ${guid}`])
    for (const { room, errors } of [ada, bob, await world.join()]) {
      const all = await Promise.all(guids.map((guid) => openPage(room.doc, guid)))
      await expect.poll(() => all.map((page) => [textOf(page), page.getText('reply').toString()])).toEqual(expected)
      expect(reported(errors)).toEqual([])
    }
  })
}
