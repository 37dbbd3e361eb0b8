import * as Y from 'yjs'
import { factsOf, factsOfEntry, factsOfSnapshot, missingFrom } from './facts.ts'

/** Knows the truth about every room, and checks each step of the servers against it. */
export class Ledger {
  violations = []
  /** Set once Redis has lost writes. From then on a saved edit may for a while be only in a server's memory. */
  journalWasLost = false
  #world
  #rooms = new Map()

  constructor(world) {
    this.#world = world
  }

  of(room) {
    if (!this.#rooms.has(room)) {
      this.#rooms.set(room, { journalled: new Set(), snapshotted: new Set(), savedAt: new Map(), settled: [] })
    }
    return this.#rooms.get(room)
  }

  violate(message) {
    this.violations.push(`at ${Math.round(this.#world.clock.now())} ms: ${message}`)
  }

  /** Notes a violation if `held` lacks any of `wanted`. */
  demand(held, wanted, message) {
    const missing = missingFrom(held, wanted)
    if (missing.length > 0) this.violate(`${message}: ${missing.slice(0, 5)}`)
  }

  inStores(room) {
    const { s3, redis } = this.#world
    const snapshot = s3.rooms.get(room)
    const entries = redis.data.entries(room).flatMap(({ payload }) => factsOfEntry(payload))
    return [...(snapshot ? factsOfSnapshot(snapshot.bytes) : []), ...entries]
  }

  journalled(room, payload) {
    for (const fact of factsOfEntry(payload)) this.of(room).journalled.add(fact)
  }

  snapshotted(room, bytes) {
    const truth = this.of(room)
    const facts = new Set(factsOfSnapshot(bytes))
    this.demand(facts, truth.snapshotted, `P1: a snapshot of ${room} dropped what the one before it held`)
    truth.snapshotted = facts
  }

  saved(client, facts) {
    const { journalled, snapshotted, savedAt } = this.of(client.room)
    this.demand(
      snapshotted,
      missingFrom(journalled, facts),
      `P1: reported as saved in ${client.room}, and never stored`,
    )
    for (const fact of facts) {
      client.saved.add(fact)
      if (!savedAt.has(fact)) savedAt.set(fact, this.#world.clock.now())
    }
  }

  storesShrank(room) {
    if (!this.journalWasLost) this.demand(this.inStores(room), this.of(room).savedAt.keys(), `P1: trimmed from ${room}`)
  }

  loaded(server, room, source, tookMs) {
    this.#world.loads[source]++
    if (source !== 'store' || this.journalWasLost) return
    const { state, parked } = server.hub.registry.peek(room).replica.document.contents()
    const began = this.#world.clock.now() - tookMs
    const before = [...this.of(room).savedAt].filter(([, at]) => at < began).map(([fact]) => fact)
    this.demand(factsOf([state, ...parked]), before, `P3: ${server.id} loaded ${room} without`)
  }

  /** From now on, whatever happens, nobody may be served a room without what its snapshot holds. */
  settle() {
    for (const truth of this.#rooms.values()) truth.settled = [...truth.snapshotted]
  }

  synced({ doc, room, id }) {
    this.demand(
      factsOf([Y.encodeStateAsUpdate(doc)]),
      this.of(room).settled,
      `P3: client ${id} was served ${room} without`,
    )
  }
}
