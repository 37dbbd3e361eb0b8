import { MalformedError, pack } from '@symphony/protocol'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { Refusal } from '../errors.ts'
import { resolveLimits } from '../limits.ts'
import { contentOf, docOf, editor, randomHistory } from '../testing/random-edits.ts'
import { seededRandom } from '../testing/virtual-clock.ts'
import { GuardedDocument } from './document.ts'
import { lacking } from './lacking.ts'
import { inLinearTime } from './time-limit.ts'

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1)
const forSeeds = (runs, check) =>
  fc.assert(
    fc.property(fc.noShrink(fc.noBias(fc.nat())), (seed) => check(seededRandom(seed))),
    { seed: 1, numRuns: runs * SCALE },
  )

function guarded(limits = {}) {
  const clock = { time: 0, now: () => clock.time }
  const relayed = []
  const dropped = []
  const listener = { changed: (update) => relayed.push(update), dropped: (sender) => dropped.push(sender) }
  return { document: new GuardedDocument(resolveLimits(limits), clock, listener), relayed, dropped, clock }
}

/** The updates that `edit` makes, one for each transaction. */
function updatesOf(edit, clientID = 1) {
  const doc = Object.assign(new Y.Doc(), { clientID })
  const updates = []
  doc.on('update', (update) => updates.push(update))
  edit(doc)
  return updates
}

const typed = (text, clientID = 1) =>
  updatesOf((doc) => {
    for (const [at, letter] of [...text].entries()) doc.getText('text').insert(at, letter)
  }, clientID)

/** A map entry of client 2 that ends up split in two live halves, which passes the walk. */
const SPLIT_ENTRY = Buffer.from('010402002701036d6170016e01280002000178017d00880201027d017d02880202017d0300', 'hex')

describe('properties', () => {
  test('P2: whatever Yjs produces is accepted, in any order, and gives one document', () => {
    forSeeds(300, (random) => {
      const { shuffled, pick } = editor(random)
      const { updates, docs } = randomHistory(random)
      const states = docs.map((doc) => Y.encodeStateAsUpdate(doc, pick([undefined, Y.encodeStateVector(pick(docs))])))
      const extras = [...states, Y.mergeUpdates(shuffled(updates).slice(0, 5))].filter(() => random() < 0.3)
      const { document, relayed, dropped } = guarded()
      const kept = shuffled([...updates, ...extras]).flatMap((update) => {
        const acceptance = document.accept(update, 'user')
        expect(acceptance.refusal).toBeNull()
        return acceptance.kept
      })
      const expected = contentOf(docOf(updates))
      const reopened = guarded().document
      for (const update of kept) reopened.merge(update)

      expect([dropped, document.parked]).toEqual([[], []])
      expect(contentOf(docOf([document.encode()]))).toEqual(expected)
      expect(contentOf(docOf(relayed))).toEqual(expected)
      expect(contentOf(docOf([reopened.encode()]))).toEqual(expected)
    })
  })

  test('P4: a mutated update never leaves a document that cannot be loaded or edited', () => {
    let refused = 0
    let accepted = 0
    forSeeds(1500, (random) => {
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
      const { document, relayed, clock } = guarded()
      for (const update of updates.toSpliced(at, 0, mutant)) {
        clock.time += 10_000
        const before = document.contents()
        try {
          document.accept(update, 'user')
          if (update === mutant) accepted++
        } catch (error) {
          if (!(error instanceof Refusal || error instanceof MalformedError)) throw error
          expect(Y.encodeStateVector(document.doc)).toEqual(Y.encodeStateVector(docOf([before.state])))
          expect(document.contents()).toEqual(before)
          if (update === mutant) refused++
        }
      }

      const reopened = guarded().document
      reopened.mergeContents(document.contents())
      const user = Object.assign(docOf([reopened.encode()]), { clientID: 2 ** 30 })
      const watcher = docOf(relayed)
      user.on('update', (update) => {
        expect(document.accept(update, 'user').refusal).toBeNull()
        Y.applyUpdate(watcher, update)
      })
      user.getMap('proof').set('editable', true)
      user.getMap('map').clear()
      user.getArray('list').delete(0, user.getArray('list').length)
      expect(docOf([document.encode()]).getMap('proof').get('editable')).toBe(true)
      expect(watcher.getMap('proof').get('editable')).toBe(true)
    })
    expect(Math.min(refused, accepted)).toBeGreaterThan(200)
  })

  test('what the stores lack, added to them, is the whole document', () => {
    forSeeds(200, (random) => {
      const { updates } = randomHistory(random)
      const { document } = guarded()
      for (const update of updates) document.accept(update, 'user')
      const stored = updates.filter(() => random() < 0.8)
      expect(contentOf(docOf([...stored, ...lacking(document, stored)]))).toEqual(contentOf(docOf(updates)))
      expect(lacking(document, [document.encode()])).toEqual([])
    })
  })
})

test('a store that lacks only a deletion lacks something', () => {
  const [insert, deletion] = updatesOf((doc) => {
    doc.getText('text').insert(0, 'abc')
    doc.getText('text').delete(1, 1)
  })
  const { document } = guarded()
  document.accept(insert, 'a')
  expect(lacking(document, [insert])).toEqual([])
  document.accept(deletion, 'a')
  expect(
    docOf([insert, ...lacking(document, [insert])])
      .getText('text')
      .toString(),
  ).toBe('ac')
})

describe('parking', () => {
  test('a piece is kept once, survives a snapshot, and is relayed when it fits', () => {
    const [first, second] = typed('ab')
    const { document, relayed } = guarded()
    expect(document.accept(second, 'a').kept).toHaveLength(1)
    expect(document.accept(second, 'b').kept).toEqual([])
    expect([relayed, document.doc.store.pendingStructs]).toEqual([[], null])

    const reopened = guarded()
    reopened.document.mergeContents(document.contents())
    reopened.document.accept(first, 'a')
    expect(docOf(reopened.relayed).getText('text').toString()).toBe('ab')
  })

  test('P4: a piece that proves bad is dropped alone, and blamed on its own sender', () => {
    const [first, second] = typed('ab', 2)
    const late = Buffer.from('010402022701036d6170016e01280002020178017d00880203027d017d02880204017d0300', 'hex')
    const { document, dropped } = guarded()
    document.accept(late, 'culprit')
    document.accept(second, 'bystander')
    expect(document.accept(first, 'trigger').refusal).toBeNull()
    expect(dropped).toEqual(['culprit'])
    expect(contentOf(docOf([document.encode()]))).toEqual(contentOf(docOf([first, second])))
  })

  test('P7: past the bound a sender is refused, and others are not', () => {
    const [, ...waiting] = typed('x'.repeat(503))
    const { document } = guarded()
    const refusals = waiting.slice(0, 501).map((update) => document.accept(update, 'a').refusal?.closeCode)
    expect(refusals).toEqual([...Array(500).fill(undefined), 1013])
    expect(document.accept(waiting[501], 'b').refusal).toBeNull()
  })
})

test('P4: a room that is rebuilt again and again rests', () => {
  const { document, clock } = guarded()
  const resting = [1, 2, 3, 4].map(() => {
    expect(() => document.accept(SPLIT_ENTRY, 'a')).toThrow('a map entry is split')
    return document.isResting
  })
  expect(resting).toEqual([false, false, false, true])
  clock.time += 1000
  expect(document.isResting).toBe(false)
})

test('a full document refuses new content, and takes deletions, repeats and its journal', () => {
  const [big, more, deletion] = updatesOf((doc) => {
    doc.getText('text').insert(0, 'x'.repeat(900))
    doc.getText('text').insert(0, 'y'.repeat(900))
    doc.getText('text').delete(0, 1800)
  })
  const { document } = guarded({ documentBytes: 1000 })
  document.accept(big, 'a')
  expect(() => document.accept(more, 'a')).toThrow('document limit of 1000 bytes')
  expect(document.merge(more)).toBe(true)
  expect(document.accept(big, 'a')).toEqual({ kept: [], refusal: null })
  expect(document.accept(deletion, 'a').kept).toHaveLength(1)
  // Measured anew, the deleted text no longer counts.
  expect(document.accept(typed('z', 2)[0], 'b').kept).toHaveLength(1)
})

test('roots named by structs that are already known do not pile up', () => {
  const { document } = guarded()
  for (const name of ['first', 'second']) document.accept(updatesOf((doc) => doc.getMap(name).set('k', 1))[0], 'a')
  expect([...document.doc.share.keys()]).toEqual(['first'])
})

test('a plain value nested too deeply is refused', () => {
  const deep = Array.from({ length: 1001 }).reduce((inner) => [inner], 0)
  const [asValue] = updatesOf((doc) => doc.getMap('map').set('k', deep))
  const [asEmbed] = updatesOf((doc) => doc.getText('text').insertEmbed(0, deep))
  for (const update of [asValue, asEmbed]) expect(() => guarded().document.accept(update, 'a')).toThrow('nesting limit')
})

describe('P4: an update that is small and costly', () => {
  const deleting = (clocks) => pack([0, 1, 1, clocks.length, ...clocks.flatMap((clock) => [clock, 1])])
  const [longText] = updatesOf((doc) => doc.getText('text').insert(0, 'x'.repeat(400_000)))

  test('deletions out of order are refused', () => {
    expect(() => guarded().document.accept(deleting([5, 3]), 'a')).toThrow('out of order')
  })

  test('deletions cannot cut a document into ever more structs, and it can still be emptied', () => {
    const { document } = guarded({ documentBytes: 500_000 })
    document.accept(longText, 'a')
    const everyOther = Array.from({ length: 150_000 }, (_, at) => 2 * at + 1)
    expect(() => document.accept(deleting(everyOther), 'a')).toThrow('allows 100000 structs')
    expect(document.accept(pack([0, 1, 1, 1, 0, 400_000]), 'a').kept).toHaveLength(1)
  })

  test('subdocuments weigh what they cost, sent at once or in turns', () => {
    const subdocuments = (client) =>
      pack([1, 5000, client, 0, ...Array(5000).fill([9, 1, 'list', '', 118, 0]).flat(), 0])
    const { document } = guarded({ documentBytes: 500_000 })
    document.accept(subdocuments(1), 'a')
    expect(() => document.accept(subdocuments(2), 'a')).toThrow('allows 100000 structs')
  })

  test('structs that the document already holds count towards a message too', () => {
    const { document } = guarded({ documentBytes: 500_000 })
    document.accept(longText, 'a')
    const repeats = pack([1, 300_000, 1, 0, ...Array(300_000).fill([0, 1]).flat(), 0])
    expect(() => document.accept(repeats, 'a')).toThrow('allows 100000 structs')
  })

  test('work that does not end is cut off, and the client is told to retry', () => {
    const endless = () => {
      for (;;);
    }
    expect(() => inLinearTime(2000, endless)).toThrow(expect.objectContaining({ closeCode: 1013 }))
    expect(inLinearTime(2000, () => 'done')).toBe('done')
  })
})
