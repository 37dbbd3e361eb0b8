import assert from 'node:assert/strict'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { contentOf, docOf, editor, newDoc, randomHistory, roots } from '../../testing/random-edits.ts'
import { seededRandom } from '../../testing/virtual-clock.ts'
import { documentJson } from './json.ts'
import { restoringUpdate } from './restore.ts'
import { deepestDoc } from './testing/deepest.ts'
import { serverOf } from './testing/live.ts'

const SCALE = Number(process.env.PROPERTY_SCALE ?? 1)
const forSeeds = (runs, check) =>
  fc.assert(
    fc.property(fc.noShrink(fc.noBias(fc.nat())), (seed) => check(seededRandom(seed))),
    { seed: 1, numRuns: runs * SCALE },
  )

const EMPTY = Uint8Array.of(0, 0)
/** Read as XML, a text shows its formats and embeds. */
const RICH = new Map([
  ['text', 'xml'],
  ['list', 'list'],
])
const stateOf = (doc) => Y.encodeStateAsUpdate(doc)

function clientOf(state, clientID = 9) {
  const client = Object.assign(newDoc(), { clientID })
  roots(client)
  Y.applyUpdate(client, state)
  return client
}

function restore(server, version) {
  const update = restoringUpdate(server.encode(), version)
  server.accept(update)
  return update
}

/** `toDelta` starts a new run at every format item, also at one that changes nothing and that a client tidies away. */
function joinRuns(value) {
  if (value?.constructor === Object) {
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, joinRuns(field)]))
  }
  if (!Array.isArray(value)) return value
  const marks = (run) => JSON.stringify(Object.entries(run.attributes ?? {}).sort())
  const joined = []
  for (const next of value.map(joinRuns)) {
    const last = joined.at(-1)
    const areRuns = typeof last?.insert === 'string' && typeof next?.insert === 'string'
    if (areRuns && marks(last) === marks(next)) last.insert += next.insert
    else joined.push(next)
  }
  return joined
}

function expectContent(version, server, client) {
  const doc = docOf([version])
  assert.deepEqual(documentJson(server.doc, RICH), documentJson(doc, RICH))
  const wanted = joinRuns(contentOf(doc))
  assert.deepEqual(joinRuns(contentOf(docOf([server.encode()]))), wanted)
  if (client) assert.deepEqual(joinRuns(contentOf(client)), wanted)
}

function randomRoom(random) {
  const { below } = editor(random)
  const { updates } = randomHistory(random, 60)
  const earlier = () => serverOf(updates.slice(0, below(updates.length + 1))).encode()
  return { server: serverOf(updates), earlier }
}

/** A client that wrote a version, and then more. */
function story(before, after) {
  const doc = Object.assign(new Y.Doc(), { clientID: 1 })
  before(doc)
  const version = stateOf(doc)
  after(doc)
  return { doc, version, server: serverOf([stateOf(doc)]) }
}

describe('properties', () => {
  /** It gives the server and a client the version's content, and a second one is empty. */
  function checkRestore(server, state, version) {
    const client = clientOf(state)
    expect(restoringUpdate(state, state)).toEqual(EMPTY)
    Y.applyUpdate(client, restore(server, version))
    expectContent(version, server, client)
    expect(restore(server, version)).toEqual(EMPTY)
  }

  /** The compacted document has the same content from one writer, and takes versions from before. */
  function checkCompaction(state, version) {
    const server = serverOf([restoringUpdate(EMPTY, state, false)])
    const compacted = server.encode()
    const client = clientOf(compacted)
    expectContent(state, server, client)
    expect(Y.decodeStateVector(Y.encodeStateVector(server.doc)).size).toBeLessThanOrEqual(1)
    const update = restoringUpdate(compacted, version, false)
    server.accept(update)
    Y.applyUpdate(client, update)
    expectContent(version, server, client)
  }

  test("P2: a restore gives the server and a client the version's content, also after a compaction", () => {
    forSeeds(200, (random) => {
      const { server, earlier } = randomRoom(random)
      const [state, version] = [server.encode(), earlier()]
      checkRestore(server, state, version)
      checkCompaction(state, version)
    })
  })

  test('P2: restores go back and forth, with edits between them', () => {
    forSeeds(60, (random) => {
      const { change, pick } = editor(random)
      const { server, earlier } = randomRoom(random)
      const client = clientOf(server.encode())
      client.on('update', (update, origin) => origin !== 'server' && server.accept(update))
      const versions = [earlier(), earlier()]
      for (let round = 0; round < 6; round++) {
        const version = pick(versions)
        versions.push(server.encode())
        Y.applyUpdate(client, restore(server, version), 'server')
        expectContent(version, server, client)
        if (random() < 0.5) change(client)
      }
    })
  })

  test('P2: concurrent edits to a root that the restore has no need to touch all survive', () => {
    forSeeds(100, (random) => {
      const { change, below } = editor(random)
      const { server } = randomRoom(random)
      const spared = below(4)
      const only = (doc, isEdited) => {
        const scratch = roots(newDoc())
        const [text, map, list, xml] = roots(doc).map((root, at) => (isEdited(at) ? root : scratch[at]))
        const transact = (edit) => edit()
        return { transact, getText: () => text, getMap: () => map, getArray: () => list, getXmlFragment: () => xml }
      }
      const writer = clientOf(server.encode(), 8)
      const version = stateOf(writer)
      for (let left = 10; left > 0; left--) change(only(writer, (at) => at !== spared))
      server.accept(stateOf(writer))
      const away = clientOf(server.encode())
      for (let left = 10; left > 0; left--) change(only(away, (at) => at === spared))
      const wanted = contentOf(docOf([version])).with(spared, contentOf(away)[spared])
      Y.applyUpdate(away, restore(server, version))
      server.accept(stateOf(away))
      expect(joinRuns(contentOf(away))).toEqual(joinRuns(wanted))
      expect(joinRuns(contentOf(docOf([server.encode()])))).toEqual(joinRuns(wanted))
    })
  })

  test('P2: text that was cut anywhere, inside surrogate pairs too, comes back', () => {
    forSeeds(200, (random) => {
      const { below, pick } = editor(random)
      const doc = clientOf(EMPTY)
      const text = doc.getText('text')
      const versions = []
      for (let step = 0; step < 20; step++) {
        const at = below(text.length + 1)
        if (random() < 0.3) text.delete(at, below(text.length - at + 1))
        else text.insert(at, pick(['😀😁', '😁', '🈀', 'a😀']))
        versions.push([stateOf(doc), text.toString()])
        if (random() < 0.7) continue
        const [version, wanted] = pick(versions)
        Y.applyUpdate(doc, restoringUpdate(stateOf(doc), version))
        expect(text.toString()).toBe(wanted)
      }
    })
  })
})

test('P2: a caret, a binding and a concurrent edit inside a restored paragraph survive', () => {
  const text = new Y.XmlText('one two three')
  const paragraph = new Y.XmlElement('paragraph')
  const { doc, version, server } = story(
    (doc) => {
      doc.getXmlFragment('xml').push([paragraph])
      paragraph.push([text])
    },
    () => {
      text.delete(0, 4)
      text.format(0, 3, { bold: {} })
      paragraph.setAttribute('align', 'right')
    },
  )
  const caret = Y.createRelativePositionFromTypeIndex(text, 6)
  text.insert(7, '!')
  Y.applyUpdate(doc, restore(server, version))
  expect(doc.getXmlFragment('xml').get(0)).toBe(paragraph)
  expect(paragraph.toString()).toBe('<paragraph>one two thr!ee</paragraph>')
  expect(Y.createAbsolutePositionFromRelativePosition(caret, doc).index).toBe(10)
})

test('P7: the update is the size of the difference, and a copy does not carry its history', () => {
  const { version, server } = story(
    (doc) => {
      doc.getText('text').insert(0, 'long '.repeat(10_000))
      for (let left = 500; left > 0; left--) doc.getText('typed').insert(0, 'x')
    },
    (doc) => {
      doc.getText('text').delete(20_000, 5)
      doc.getText('typed').delete(0, 500)
    },
  )
  expect(restore(server, version).length).toBeLessThan(560)
  expectContent(version, server)
})

test('roots that only one side has are emptied or filled', () => {
  const { version, server } = story(
    (doc) => doc.getMap('__proto__').set('a', 1),
    (doc) => {
      doc.getMap('__proto__').clear()
      doc.getArray('later').push([1])
    },
  )
  restore(server, version)
  expect(JSON.stringify(documentJson(server.doc, RICH))).toBe('{"__proto__":{"a":1}}')
  restore(server, EMPTY)
  expect(documentJson(server.doc, RICH)).toEqual({})
})

test('P2: two restores that race from one state bring the content back once', () => {
  const { version, server } = story(
    (doc) => doc.getText('text').insert(0, 'once'),
    (doc) => doc.getText('text').delete(0, 4),
  )
  const racing = restoringUpdate(server.encode(), version)
  restore(server, version)
  server.accept(racing)
  expectContent(version, server)
})

test('P2: edits of the version that reach this server late are not doubled', () => {
  const { doc, version: behind } = story(
    (doc) => doc.getText('text').insert(0, 'early'),
    (doc) => doc.getText('text').insert(5, ' late'),
  )
  const server = serverOf([behind])
  restore(server, stateOf(doc))
  expectContent(stateOf(doc), server)
  server.accept(stateOf(doc))
  expectContent(stateOf(doc), server)
})

test('nesting at the limits is restored, and then recognised', () => {
  const doc = deepestDoc()
  const version = stateOf(doc)
  doc.getXmlFragment('xml').delete(0)
  const server = serverOf([stateOf(doc)])
  restore(server, version)
  expect(JSON.stringify(documentJson(server.doc, RICH))).toBe(JSON.stringify(documentJson(docOf([version]), RICH)))
  expect(restore(server, version)).toEqual(EMPTY)
})

test('a version from before a Y.PermanentUserData user came is restored, and the users stay', () => {
  const client = new Y.Doc()
  const users = new Y.PermanentUserData(client)
  users.setUserMapping(client, 1, 'ada')
  client.getText('text').insert(0, 'then')
  const version = stateOf(client)
  users.setUserMapping(client, 2, 'bo')
  users.setUserMapping(client, 3, 'ada')
  client.getText('text').insert(4, ' and now')

  Y.applyUpdate(client, restoringUpdate(stateOf(client), version))
  expect(client.getText('text').toString()).toBe('then')
  const latecomer = new Y.PermanentUserData(docOf([stateOf(client)]))
  expect([1, 2, 3].map((id) => latecomer.getUserByClientId(id))).toEqual(['ada', 'bo', 'ada'])
})
