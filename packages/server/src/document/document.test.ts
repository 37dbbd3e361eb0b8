import assert from 'node:assert/strict'
import { pack } from '@symphony/protocol'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { Refusal } from '../support/errors.ts'
import { documents, PLACES, settled, typed, updatesOf } from '../testing/documents.ts'
import { dropDocuments } from '../testing/platform.ts'
import { contentOf, docOf, editor, randomHistory } from '../testing/random-edits.ts'
import { seededRandom } from '../testing/virtual-clock.ts'
import { emptyDoc, integrate } from './yjs-internals.ts'

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1)
const forSeeds = (runs, check) =>
  fc.assert(
    fc.asyncProperty(fc.noShrink(fc.noBias(fc.nat())), (seed) => check(seededRandom(seed))),
    { seed: 1, numRuns: runs * SCALE },
  )

const textOf = (updates) => docOf(updates).getText('text').toString()
const contentIn = (updates) => contentOf(docOf(updates))
const allOf = ({ state, since, pending }) => [state, ...since, ...pending]

/** A map entry of client 2 that ends up split in two live halves, which parses well. */
const SPLIT_ENTRY = Buffer.from('010402002701036d6170016e01280002000178017d00880201027d017d02880202017d0300', 'hex')

describe('properties', () => {
  /** Each run puts its documents on some kind of thread, and drops them now and then. */
  function anywhere(random) {
    const server = documents({}, editor(random).pick(Object.values(PLACES)))
    return { ...server, perhapsDrop: () => random() < 0.1 && dropDocuments(server.context) }
  }

  test('P2: whatever Yjs produces is accepted, in any order, and gives one document', async () => {
    await forSeeds(300, async (random) => {
      const { shuffled, pick } = editor(random)
      const { updates, docs } = randomHistory(random)
      const states = docs.map((doc) => Y.encodeStateAsUpdate(doc, pick([undefined, Y.encodeStateVector(pick(docs))])))
      const extras = [...states, Y.mergeUpdates(shuffled(updates).slice(0, 5))].filter(() => random() < 0.3)
      const { open, perhapsDrop } = anywhere(random)
      const [room, reopened] = [open(), open()]
      for (const update of shuffled([...updates, ...extras])) {
        await room.accept(update)
        perhapsDrop()
      }
      const expected = contentIn(updates)
      for (const update of room.stored) await reopened.merge(update)

      expect([room.dropped, room.document.contents().pending]).toEqual([[], []])
      assert.deepEqual(contentIn([await room.encode()]), expected)
      assert.deepEqual(contentIn(room.relayed), expected)
      assert.deepEqual(contentIn([await reopened.encode()]), expected)
    })
  })

  test('P4: a mutated update never leaves a document that cannot be loaded or edited', async () => {
    let refused = 0
    let accepted = 0
    await forSeeds(1500, async (random) => {
      const { below, pick } = editor(random)
      const { updates, docs } = randomHistory(random, 10)
      if (updates.length === 0) return
      const at = below(updates.length)
      const bytes = [...pick([updates[at], updates[at], Y.encodeStateAsUpdate(pick(docs))])]
      for (let left = 1 + below(2); left > 0; left--) {
        const place = below(bytes.length)
        pick([
          () => bytes.splice(place, 1, below(8)),
          () => bytes.splice(place, 1, below(8)),
          () => bytes.splice(place, 1, bytes[place] ^ (1 << below(8))),
          () => bytes.splice(place, 1),
          () => bytes.splice(place, 0, below(256)),
        ])()
      }
      const mutant = Uint8Array.from(bytes)
      const { open, perhapsDrop } = anywhere(random)
      const room = open()
      for (const update of updates.toSpliced(at, 0, mutant)) {
        const before = { ...room.document.contents(), stateVector: room.document.stateVector }
        try {
          await room.accept(update)
          if (update === mutant) accepted++
        } catch (error) {
          if (!(error instanceof Refusal)) throw error
          const after = docOf([await room.encode()])
          assert.deepEqual(Y.encodeStateVector(after), before.stateVector)
          assert.deepEqual(contentOf(after), contentIn([before.state, ...before.since]))
          assert.deepEqual(room.document.contents().pending, before.pending)
          if (update === mutant) refused++
        }
        perhapsDrop()
      }

      const reopened = open()
      await reopened.load(room.document.contents())
      const user = Object.assign(docOf([await reopened.encode()]), { clientID: 2 ** 30 })
      const watcher = docOf(room.relayed)
      const edits = []
      user.on('update', (update) => edits.push(update))
      user.getMap('proof').set('editable', true)
      user.getMap('map').clear()
      user.getArray('list').delete(0, user.getArray('list').length)
      for (const update of edits) {
        await room.accept(update)
        Y.applyUpdate(watcher, update)
      }
      for (const doc of [docOf([await room.encode()]), watcher]) assert.equal(doc.getMap('proof').get('editable'), true)
      assert.deepEqual([room.broken, reopened.broken], [[], []])
    })
    expect(Math.min(refused, accepted)).toBeGreaterThan(200)
  })

  test('what the stores lack, added to them, is the whole document', async () => {
    await forSeeds(200, async (random) => {
      const { updates } = randomHistory(random)
      const room = anywhere(random).open()
      for (const update of updates) {
        await room.accept(update)
        if (random() < 0.1) await room.encode()
      }
      const stored = updates.filter(() => random() < 0.8)
      assert.deepEqual(contentIn([...stored, ...(await room.missingFrom(stored))]), contentIn(updates))
      expect(await room.missingFrom([await room.encode()])).toEqual([])
    })
  })

  test('P3: a first sync completes any copy, whether or not the document is live or encoded', async () => {
    await forSeeds(300, async (random) => {
      const { below } = editor(random)
      const { updates } = randomHistory(random)
      const { open, perhapsDrop, context } = anywhere(random)
      const room = open()
      for (const update of updates) {
        await room.accept(update)
        if (random() < 0.1) await room.encode()
        perhapsDrop()
      }
      if (random() < 0.5) dropDocuments(context)
      const copy = updates.slice(0, below(updates.length + 1))
      assert.deepEqual(contentIn([...copy, ...(await room.updatesFor(docOf(copy)))]), contentIn(updates))
    })
  })

  test('an update has its prerequisites exactly when all of it applies', async () => {
    const seen = new Set()
    await forSeeds(300, async (random) => {
      const { shuffled, below } = editor(random)
      const { updates } = randomHistory(random)
      const { open, clock } = documents()
      const room = open()
      const known = updates.slice(0, below(updates.length + 1))
      const doc = emptyDoc()
      for (const update of known) integrate(doc, update, 256)
      for (const update of known) await room.accept(update)
      const update = Y.mergeUpdates(shuffled(updates.slice(0, known.length + 4).slice(-6)).slice(0, 1 + below(5)))
      const isReady = (await settled(clock, room.document.prerequisitesOf(update)))()
      expect(isReady).toBe(integrate(doc, update, 256).remainder === null)
      seen.add(isReady)
    })
    expect(seen.size).toBe(2)
  })
})

describe.each(Object.keys(PLACES))('on %s', (place) => {
  const guarded = (limits) => documents(limits, PLACES[place]).open()

  test('a store that lacks only a deletion lacks something', async () => {
    const [insert, deletion] = updatesOf((doc) => {
      doc.getText('text').insert(0, 'abc')
      doc.getText('text').delete(1, 1)
    })
    const room = guarded()
    await room.accept(insert)
    expect(await room.missingFrom([insert])).toEqual([])
    await room.accept(deletion)
    expect(textOf([insert, ...(await room.missingFrom([insert]))])).toBe('ac')
  })

  test('a pending update is kept once, survives a snapshot, and is relayed when it fits', async () => {
    const [first, second] = typed('ab')
    const room = guarded()
    expect(await room.accept(second, 'a')).toHaveLength(1)
    expect(await room.accept(second, 'b')).toEqual([])
    expect([room.relayed, textOf([await room.encode()])]).toEqual([[], ''])

    const reopened = guarded()
    await reopened.load(room.document.contents())
    await reopened.accept(first)
    expect(textOf(reopened.relayed)).toBe('ab')
  })

  test('P4: a pending update that proves bad is dropped alone, and blamed on its own sender', async () => {
    const [first, second] = typed('ab', 2)
    const late = Buffer.from('010402022701036d6170016e01280002020178017d00880203027d017d02880204017d0300', 'hex')
    const room = guarded()
    await room.accept(late, 'culprit')
    await room.accept(second, 'bystander')
    await room.accept(first, 'trigger')
    expect(room.dropped).toEqual(['culprit'])
    expect(contentIn([await room.encode()])).toEqual(contentIn([first, second]))
  })

  test('P7: past the bound on pending updates a sender is refused, and others are not', async () => {
    const [, ...waiting] = typed('x'.repeat(503))
    const room = guarded()
    for (const update of waiting.slice(0, 500)) await room.accept(update, 'a')
    await expect(room.accept(waiting[500], 'a')).rejects.toMatchObject({ closeCode: 1013 })
    expect(await room.accept(waiting[501], 'b')).toHaveLength(1)
  })

  test('P4: a room that is rebuilt again and again cools down', async () => {
    const { open, clock } = documents({}, PLACES[place])
    const room = open()
    const waits = []
    for (let left = 5; left > 0; left--) {
      const start = clock.now()
      await expect(room.accept(SPLIT_ENTRY)).rejects.toThrow('a map entry is split')
      waits.push(clock.now() - start > 500)
    }
    expect(waits).toEqual([false, false, false, false, true])
  })

  test("edits that come together stay in order, and a refusal takes only its sender's later ones", async () => {
    const { open, clock } = documents({}, PLACES[place])
    const { document, stored } = open()
    const [ours, theirs] = [typed('abc', 1), typed('xyz', 3)]
    const edits = [
      [ours[0], 'a'],
      [theirs[0], 'b'],
      [SPLIT_ENTRY, 'b'],
      [ours[1], 'a'],
      [theirs[1], 'b'],
      [ours[2], 'a'],
    ]
    const outcomes = await settled(clock, Promise.allSettled(edits.map((edit) => document.accept(...edit))))
    expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual([true, true, false, true, false, true])
    expect([textOf(stored), textOf(allOf(document.contents()))]).toEqual(['abcx', 'abcx'])
  })

  test('a full document refuses new content, and takes deletions, repeats and its journal', async () => {
    const [big, more, deletion] = updatesOf((doc) => {
      doc.getText('text').insert(0, 'x'.repeat(900))
      doc.getText('text').insert(0, 'y'.repeat(900))
      doc.getText('text').delete(0, 1800)
    })
    const room = guarded({ documentBytes: 1000 })
    await room.accept(big)
    await expect(room.accept(more)).rejects.toThrow('document limit of 1000 bytes')
    expect(await room.merge(more)).toBe(true)
    expect(await room.accept(big)).toEqual([])
    expect(await room.accept(deletion)).toHaveLength(1)
    // Measured anew, the deleted text no longer counts.
    expect(await room.accept(typed('z', 2)[0], 'b')).toHaveLength(1)
  })

  test('the limit counts the size after an edit', async () => {
    const replace = (doc, length) =>
      doc.transact(() => {
        doc.getText('text').delete(0, 300)
        doc.getText('text').insert(0, 'y'.repeat(length))
      })
    const [full, smaller, larger] = updatesOf((doc) => {
      doc.getText('text').insert(0, 'x'.repeat(950))
      replace(doc, 270)
      replace(doc, 400)
    })
    const room = guarded({ documentBytes: 1000 })
    await room.accept(full)
    await room.accept(smaller)
    await expect(room.accept(larger)).rejects.toThrow('document limit of 1000 bytes')
    expect([textOf([await room.encode()]), textOf(room.stored)]).toEqual(Array(2).fill(textOf([full, smaller])))
  })

  test('an update that must be whole leaves nothing if a part of it is missing its predecessor', async () => {
    const room = guarded()
    const update = Y.mergeUpdates([typed('a', 1)[0], typed('bc', 2)[1]])
    await expect(room.accept(update, 'backend', true)).rejects.toMatchObject({ code: 'missing_updates' })
    expect([room.stored, room.document.isEmpty]).toEqual([[], true])
  })

  test('a plain value nested too deeply is refused', async () => {
    const deep = Array.from({ length: 1001 }).reduce((inner) => [inner], 0)
    const [asValue] = updatesOf((doc) => doc.getMap('map').set('k', deep))
    const [asEmbed] = updatesOf((doc) => doc.getText('text').insertEmbed(0, deep))
    for (const update of [asValue, asEmbed]) await expect(guarded().accept(update)).rejects.toThrow('nesting limit')
  })
})

test('P7: the oldest pending updates make way, so that none can clog a room', async () => {
  const room = documents().open()
  for (const client of [11, 12, 13, 14]) {
    for (const update of typed('x'.repeat(501), client).slice(1)) await room.accept(update, client)
  }
  const [first, second] = typed('ab')
  await room.accept(second, 'honest')
  await room.accept(first, 'honest')
  expect([textOf([await room.encode()]), room.evicted, room.document.pendingCount]).toEqual(['ab', [1], 1999])
})

test('roots named by structs that are already known do not pile up', () => {
  const doc = emptyDoc()
  for (const name of ['first', 'second']) integrate(doc, updatesOf((doc) => doc.getMap(name).set('k', 1))[0], 256)
  expect([...doc.share.keys()]).toEqual(['first'])
})

describe('P4: an update that is small and costly', () => {
  const deleting = (clocks) => pack([0, 1, 1, clocks.length, ...clocks.flatMap((clock) => [clock, 1])])
  const [longText] = updatesOf((doc) => doc.getText('text').insert(0, 'x'.repeat(400_000)))
  const guarded = (documentBytes = 500_000) => documents({ documentBytes }).open()

  test('deletions out of order are refused', async () => {
    await expect(guarded().accept(deleting([5, 3]))).rejects.toThrow('out of order')
  })

  test('deletions cannot cut a document into ever more structs, and it can still be emptied', async () => {
    const room = guarded()
    await room.accept(longText)
    const everyOther = Array.from({ length: 150_000 }, (_, at) => 2 * at + 1)
    await expect(room.accept(deleting(everyOther))).rejects.toThrow('allows 100000 structs')
    expect(await room.accept(pack([0, 1, 1, 1, 0, 400_000]))).toHaveLength(1)
  })

  test('subdocuments weigh what they cost, sent at once or in turns', async () => {
    const subdocuments = (client) =>
      pack([1, 5000, client, 0, ...Array(5000).fill([9, 1, 'list', '', 118, 0]).flat(), 0])
    const room = guarded()
    await room.accept(subdocuments(1))
    await expect(room.accept(subdocuments(2))).rejects.toThrow('allows 100000 structs')
  })

  test('structs that the document already holds count towards a message too', async () => {
    const room = guarded()
    await room.accept(longText)
    const repeats = pack([1, 300_000, 1, 0, ...Array(300_000).fill([0, 1]).flat(), 0])
    await expect(room.accept(repeats)).rejects.toThrow('allows 100000 structs')
  })

  test('writers have a limit, since the main thread keeps a clock for each', async () => {
    const writers = pack([100_001, ...Array.from({ length: 100_001 }, (_, client) => [1, client, 0, 0, 1]).flat(), 0])
    await expect(guarded(2 ** 24).accept(writers)).rejects.toThrow('limit of 100000 writers')
  })
})
