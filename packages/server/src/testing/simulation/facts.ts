import { parseUpdate } from '../../document/parse-update.ts'
import { decodeEntry } from '../../storage/formats/entry.ts'
import { decodeSnapshot } from '../../storage/formats/snapshot.ts'

/** What updates say, as strings: "+client:clock" for each thing inserted and "-client:clock" for each deleted. */
export function factsOf(updates) {
  const facts = []
  const add = (sign) => (client, clock, length) => {
    for (let at = clock; at < clock + length; at++) facts.push(`${sign}${client}:${at}`)
  }
  for (const update of updates) parseUpdate(update, { struct: add('+'), deletion: add('-') })
  return facts
}

export function readEntry(payload) {
  const { generation, updates } = decodeEntry(payload)
  return { generation, facts: factsOf(updates) }
}

export function readSnapshot(bytes) {
  const { generation, compaction, deleted, state, since = [], pending } = decodeSnapshot(bytes)
  return { generation, compaction, deleted, facts: factsOf([state, ...since, ...pending]) }
}

export function missingFrom(held, wanted) {
  const set = held instanceof Set ? held : new Set(held)
  return [...wanted].filter((fact) => !set.has(fact))
}
