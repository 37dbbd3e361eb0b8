import assert from 'node:assert/strict'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import * as Y from 'yjs'
import { contentOf, meet, start } from './testing/users.ts'

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1)
const dice = fc.array(fc.nat(), { minLength: 8, maxLength: 8 })

/** A user who edits at random. Every value and letter that anyone writes is unique, and `authors` tells whose it is. */
function userOf(room, authors) {
  const roots = [room.newMap('map'), room.newList('list'), room.newText('text'), room.newOrderedMap('ordered')]
  const history = room.newHistory(roots)
  function token() {
    // Some are pairs of surrogates.
    const letter = String.fromCodePoint((authors.size % 3 ? 0x4e00 : 0x20000) + authors.size)
    authors.set(letter, room)
    return letter
  }
  const newValue = (roll) =>
    [
      token,
      token,
      () => room.newNestedRecord({ a: token(), b: room.newNestedText(token() + token()) }),
      () => room.newNestedList([token(), room.newNestedMap({ a: token() })]),
      () => room.newNestedText(token() + token() + token()),
      () => room.newNestedOrderedMap([['a', token()]]),
    ][roll % 6]()
  const typesIn = (type) => {
    if (!type?.yjs) return []
    return [type, ...(type.yjs instanceof Y.Text ? [] : [...(type.values?.() ?? type)].flatMap(typesIn))]
  }

  function editOnce([which, verb, at, count, kind]) {
    const types = roots.flatMap(typesIn)
    const type = types[which % types.length]
    const key = 'abc'[at % 3]
    if (type.yjs instanceof Y.Text) {
      const letters = [...type.toString()]
      const start = at % (letters.length + 1)
      const [index, length] = [letters.slice(0, start), letters.slice(start, start + 1 + (count % 3))].map(
        (part) => part.join('').length,
      )
      const format = [{ bold: true }, { bold: null }, { colour: 'red' }, { colour: 'blue', bold: true }][kind % 4]
      if (verb % 4 === 0) type.delete(index, length)
      else if (verb % 4 === 1) type.yjs.format(index, length, format)
      else type.yjs.insert(index, token() + token(), verb % 4 === 2 ? { ...format } : undefined)
    } else if (type.yjs instanceof Y.Array) {
      const index = at % (type.length + 1)
      if (verb % 3 === 0) type.delete(index, Math.min(type.length - index, 1 + (count % 2)))
      else type.insert(index, newValue(kind), token())
    } else if (verb % 4 === 0) type.delete(key)
    else if (verb % 4 === 1 && type.move && type.has(key)) type.move(key, count % type.size)
    else type.set(key, newValue(kind))
  }

  /** Makes one step of one to three edits, as a bundle or in a pause. */
  function edit(rolls) {
    const edits = () => {
      for (let turn = 0; turn <= rolls[7] % 3; turn++) editOnce(rolls.slice(turn))
    }
    history.pause()
    if (rolls[6] % 2) room.bundle(edits)
    else edits()
    history.resume()
  }

  const content = () => roots.map(({ yjs }) => contentOf(yjs))
  return { room, history, edit, content }
}

test('three users edit, undo, redo and part: all copies agree, and no undo removes the writing of another', async () => {
  const world = await start()
  const expected = new Map()
  const verb = fc.constantFrom('edit', 'edit', 'edit', 'edit', 'undo', 'undo', 'undo', 'redo', 'part', 'meet', 'meet')
  let changes = 0

  async function run(actions) {
    const name = `room ${expected.size}`
    expected.set(name, null)
    const authors = new Map()
    const joined = await Promise.all([0, 1, 2].map(() => world.join(name)))
    const users = joined.map(({ room }) => userOf(room, authors))
    const tokensIn = (content) => JSON.stringify(content).match(/\P{ASCII}/gu) ?? []
    /** What each user's own redo may remove: only what the undo before it brought back. */
    const restored = new Map(users.map((user) => [user, new Set()]))
    for (const [who, verb, rolls] of actions) {
      const user = users[who]
      if (verb === 'edit') user.edit(rolls)
      else if (verb === 'part') user.room.disconnect()
      else if (verb === 'meet') await meet([user.room, users[(who + 1) % 3].room])
      else {
        const contentBefore = user.content()
        const hasChanged = user.history[verb]()
        const content = user.content()
        if (hasChanged) changes++
        else assert.deepEqual(content, contentBefore)
        const [before, after] = [contentBefore, content].map(tokensIn)
        const taken = before.filter((token) => !after.includes(token) && authors.get(token) !== user.room)
        assert.deepEqual(
          taken.filter((token) => verb === 'undo' || !restored.get(user).has(token)),
          [],
        )
        for (const token of after)
          if (after.filter((t) => t === token).length > before.filter((t) => t === token).length)
            restored.get(user).add(token)
      }
    }
    await meet(users.map(({ room }) => room))
    const running = userOf((await world.join(name)).room, authors).content()
    for (const user of users) assert.deepEqual(user.content(), running)
    expected.set(name, running)
    for (const { client } of joined) client.leave(name)
  }

  const actions = fc.array(fc.tuple(fc.nat(2), verb, dice), { minLength: 80, maxLength: 120 })
  await fc.assert(fc.asyncProperty(actions, run), { seed: 1, numRuns: 25 * SCALE, endOnFailure: true })
  expect(changes).toBeGreaterThan(200)
  await world.restart()
  for (const [name, content] of expected) {
    expect(userOf((await world.join(name)).room, new Map()).content()).toEqual(content)
  }
})

test("a lone user's undoing and redoing of everything passes through each earlier state", async () => {
  const world = await start()
  const verb = fc.constantFrom('edit', 'edit', 'edit', 'undo', 'undo', 'redo')

  function run(actions) {
    const { room, client } = world.enter('never sent')
    const user = userOf(room, new Map())
    const { history, content } = user
    const [undone, redone] = [[], []]
    let now = content()
    /** A step that changed nothing to see is passed over, here and in the history. */
    const travel = (verb, from, to) => {
      const before = now
      const can = () => (verb === 'undo' ? history.canUndo() : history.canRedo())
      while (can() && isDeepStrictEqual(now, before)) {
        history[verb]()
        now = content()
      }
      if (from.length > 0) to.push(before)
      assert.deepEqual(now, from.pop() ?? before)
    }
    for (const [verb, rolls] of actions) {
      if (verb === 'undo') travel('undo', undone, redone)
      else if (verb === 'redo') travel('redo', redone, undone)
      else {
        const before = now
        user.edit(rolls)
        now = content()
        if (!isDeepStrictEqual(now, before)) undone.push(before)
        if (!history.canRedo()) redone.length = 0
      }
    }
    for (let round = 0; round < 2; round++) {
      while (undone.length > 0) travel('undo', undone, redone)
      assert.deepEqual(now, [{}, [], { text: [] }, {}])
      while (redone.length > 0) travel('redo', redone, undone)
    }
    const copy = new Y.Doc()
    Y.applyUpdate(copy, Y.encodeStateAsUpdate(room.doc))
    expect(
      [copy.getMap('map'), copy.getArray('list'), copy.getText('text'), copy.getMap('ordered')].map(contentOf),
    ).toEqual(content())
    client.logout()
  }

  fc.assert(fc.property(fc.array(fc.tuple(verb, dice), { minLength: 40, maxLength: 80 }), run), {
    seed: 1,
    numRuns: 150 * SCALE,
    endOnFailure: true,
  })
})
