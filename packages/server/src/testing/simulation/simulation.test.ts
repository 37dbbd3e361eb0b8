import { describe, expect, onTestFinished, test } from 'vitest'
import { Intents } from '../../events/outbox/intents.ts'
import { Pages } from '../../events/outbox/pages.ts'
import { JournalCursor } from '../../persistence/journal-cursor.ts'
import { JournalWriter } from '../../persistence/journal-writer.ts'
import { SnapshotSync } from '../../persistence/snapshot-sync.ts'
import { AdmissionControl } from '../../session/admission.ts'
import { simulate } from './run.ts'

test.each([0, 100, 200])('P1, P2, P3, P6 and P7 hold for the 100 seeds from %i', async (first) => {
  const done = { saved: 0, deletions: 0, peer: 0, store: 0, events: 0, dropped: 0, workersKilled: 0 }
  const routing = { relayed: 0, merge: 0, balance: 0, linksFailed: 0 }
  for (let seed = first; seed < first + 100; seed++) {
    const { violations, saved, deletions, events, loads, dropped, workersKilled, ...rest } = await simulate(seed)
    expect(violations, `replay with: npm run simulate -- ${seed} 1`).toEqual([])
    for (const name of Object.keys(routing)) routing[name] += rest[name]
    done.saved += saved
    done.deletions += deletions
    done.events += events
    done.dropped += dropped
    done.workersKilled += workersKilled
    done.peer += loads.peer
    done.store += loads.store
  }
  // A run in which nothing gets through would keep every promise.
  expect(done.saved).toBeGreaterThan(2000)
  expect(done.deletions).toBeGreaterThan(30)
  expect(Math.min(done.peer, done.store)).toBeGreaterThan(100)
  expect(done.events).toBeGreaterThan(1000)
  expect(done.dropped).toBeGreaterThan(300)
  expect(done.workersKilled).toBeGreaterThan(50)
  expect(routing.relayed).toBeGreaterThan(500)
  expect(Math.min(routing.merge, routing.balance, routing.linksFailed)).toBeGreaterThan(30)
})

test('a run replays from its seed', async () => {
  const first = await simulate(7)
  expect(await simulate(7)).toEqual(first)
  expect((await simulate(8)).fingerprint).not.toBe(first.fingerprint)
})

describe('it catches', () => {
  /** Replaces a method with one that is given the original. A spy would keep every call, and so every world. */
  function sabotage(Class, method, replacement) {
    const original = Class.prototype[method]
    Class.prototype[method] = function (...args) {
      return replacement(this, () => original.apply(this, args), ...args)
    }
    onTestFinished(() => {
      Class.prototype[method] = original
    })
  }

  /** Tries all 300 seeds, beginning with `likelySeed`. */
  async function firstViolation(pattern, { routingShare, likelySeed = 0 } = {}) {
    for (let tried = 0; tried < 300; tried++) {
      const seed = (likelySeed + tried) % 300
      const found = (await simulate(seed, routingShare)).violations.find((violation) => pattern.test(violation))
      if (found) return found
    }
    return 'none in 300 seeds'
  }

  test('reporting saved before the append', async () => {
    sabotage(JournalWriter, 'add', (writer, add) => {
      add()
      writer.stored = writer.position
    })
    expect(await firstViolation(/P1/)).toContain('never stored')
  })

  test("admitting a copy of a room's earlier generation", async () => {
    sabotage(AdmissionControl, 'admit', (_admission, admit, _name, _grant, request) => {
      request.generation = null
      return admit()
    })
    expect(await firstViolation(/P6/)).toContain('came back')
  })

  test('ignoring a gap', async () => {
    sabotage(JournalCursor, 'offer', (cursor, offer, entry) => {
      cursor.id = entry.previous
      return offer()
    })
    // A gap takes several holders, which routing makes rare.
    expect(await firstViolation(/P2/, { routingShare: 0, likelySeed: 119 })).toContain('after the faults')
  })

  test('writing before the intent to is stored', async () => {
    sabotage(Pages, 'store', async () => {})
    expect(await firstViolation(/got no/)).toContain('got no')
  })

  test("forgetting a dead server's intents", async () => {
    sabotage(Intents, 'adopt', () => {})
    expect(await firstViolation(/got no/)).toContain('got no')
  })

  test('trimming before the snapshot is written', async () => {
    sabotage(SnapshotSync, 'checkpoint', async (_sync, checkpoint, position) => {
      checkpoint().catch(() => {})
      return { ...position(), position: 0 }
    })
    expect(await firstViolation(/P1: trimmed/)).toContain('P1: trimmed')
  })
})
