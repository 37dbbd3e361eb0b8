import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import fixture from '../fixtures/updates.json'
import { join, testServer } from './testing/harness.ts'
import { storedJournal } from './testing/store.ts'

const bytes = (hex: string) => Buffer.from(hex, 'hex')
const base = bytes(fixture.base)

const cases = (['bad', 'odd'] as const).flatMap((kind) =>
  fixture[kind].map(({ name, hex, then }) => ({
    kind,
    name,
    update: bytes(hex),
    /** What must be in the document once the update has been sent. */
    accepted: kind === 'odd' ? [base, bytes(hex)] : [base],
    following: then ? [bytes(then)] : [],
  })),
)
type Case = (typeof cases)[number]

function contentOf(doc: Y.Doc) {
  const entries = [...doc.getMap('map')].map(([key, value]) => {
    if (value instanceof Y.Doc) return [key, { guid: value.guid }]
    if (value instanceof Uint8Array) return [key, [...value]]
    return [key, value instanceof Y.AbstractType ? value.toJSON() : value]
  })
  const clocks = Y.decodeStateVector(Y.encodeStateVector(doc))
  return { text: doc.getText('text').toString(), map: Object.fromEntries(entries), clocks }
}

/** What plain Yjs makes of these updates. */
function expected(updates: Uint8Array[]) {
  const doc = new Y.Doc()
  for (const update of updates) Y.applyUpdate(doc, update)
  return contentOf(doc)
}

async function sendAsNewcomer(server: Served, room: string, update: Uint8Array) {
  const sender = await join(server, room)
  sender.send({ type: 'update', update })
  return sender
}

async function sendAccepted(server: Served, room: string, updates: Uint8Array[]) {
  for (const update of updates) await (await sendAsNewcomer(server, room, update)).saved()
}

async function sendCase(server: Served, { kind, name, update }: Case) {
  await sendAccepted(server, name, [base])
  if (kind === 'odd') return sendAccepted(server, name, [update])
  const journal = storedJournal(server.dataDir, name)
  const sender = await sendAsNewcomer(server, name, update)
  expect(await sender.closed, name).toEqual({ code: 4400, reason: expect.stringMatching(/\w/) })
  expect(sender.savedCount, name).toBe(0)
  expect(storedJournal(server.dataDir, name), name).toEqual(journal)
}

let shared: Served
beforeAll(async () => {
  shared = await serve()
})
afterAll(() => shared.kill())

test.each(cases)('P4: the $kind update $name leaves the right document, which can be edited', async (each) => {
  const { name, accepted, following } = each
  const watcher = await join(shared, name)
  await sendCase(shared, each)
  await sendAccepted(shared, name, following)

  const content = expected([...accepted, ...following])
  await expect.poll(() => contentOf(watcher.doc)).toEqual(content)
  const newcomer = await join(shared, name)
  expect(contentOf(newcomer.doc)).toEqual(content)

  newcomer.text.insert(0, '>')
  await newcomer.saved()
  await expect.poll(() => watcher.text.toString()).toBe(`>${content.text}`)
})

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'P1, P4: every case ends the same with a %s at each step',
  async (signal) => {
    const server = await testServer()
    async function restartAndExpect(updatesOf: (each: Case) => Uint8Array[]) {
      await server.kill(signal)
      await server.restart()
      for (const each of cases) {
        expect.soft(contentOf((await join(server, each.name)).doc), each.name).toEqual(expected(updatesOf(each)))
      }
    }

    for (const each of cases) await sendCase(server, each)
    await restartAndExpect(({ accepted }) => accepted)
    for (const { name, following } of cases) await sendAccepted(server, name, following)
    await restartAndExpect(({ accepted, following }) => [...accepted, ...following])
  },
)
