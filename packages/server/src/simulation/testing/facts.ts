import { walkUpdate } from '../../document/walk.ts'
import { decodeEntry } from '../../durability/entry-format.ts'
import { decodeSnapshot } from '../../durability/snapshot-format.ts'

/** What updates say, as strings: "+client:clock" for each thing inserted and "-client:clock" for each deleted. */
export function factsOf(updates) {
  const facts = []
  const add = (sign) => (client, clock, length) => {
    for (let at = clock; at < clock + length; at++) facts.push(`${sign}${client}:${at}`)
  }
  for (const update of updates) walkUpdate(update, { struct: add('+'), deletion: add('-') })
  return facts
}

export function readEntry(payload) {
  const { generation, updates } = decodeEntry(payload)
  return { generation, facts: factsOf(updates) }
}

export function readSnapshot(bytes) {
  const { generation, deleted, state, parked } = decodeSnapshot(bytes)
  return { generation, deleted, facts: factsOf([state, ...parked]) }
}

export function missingFrom(held, wanted) {
  const set = held instanceof Set ? held : new Set(held)
  return [...wanted].filter((fact) => !set.has(fact))
}
