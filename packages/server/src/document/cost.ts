// Bytes alone do not bound what an update costs: Yjs makes an object of hundreds of bytes for a struct of three.
import * as Y from 'yjs'
import { Refusal } from '../errors.ts'
import { walkUpdate } from './walk.ts'

/** Real documents take about ten bytes a struct, so they meet the limit on bytes first. */
const BYTES_PER_STRUCT = 8
const MIN_STRUCT_LIMIT = 100_000
/** An empty subdocument takes as much memory as this many structs. */
const SUBDOCUMENT_WEIGHT = 12

export interface Cost {
  /** Of the structs that the document lacks. */
  newBytes: number
  /** Structs and deleted ranges, known or not. */
  steps: number
}

function structsIn(doc: Y.Doc): number {
  let structs = doc.subdocs.size * SUBDOCUMENT_WEIGHT
  for (const list of doc.store.clients.values()) structs += list.length
  return structs
}

function splitsLiveStruct({ store }: Y.Doc, client: number, clock: number): boolean {
  if (clock >= Y.getState(store, client)) return false
  const struct = Y.getItem(store, Y.createID(client, clock))
  return !struct.deleted && struct.id.clock < clock
}

/** Walks a client's update. @throws MalformedError, or a Refusal if the document would hold too many structs */
export function costOf(update: Uint8Array, doc: Y.Doc, documentBytes: number): Cost {
  const limit = Math.max(MIN_STRUCT_LIMIT, Math.floor(documentBytes / BYTES_PER_STRUCT))
  const cost = { newBytes: 0, steps: 0 }
  let newStructs = 0
  let splits = 0
  walkUpdate(update, {
    struct(client: number, clock: number, length: number, bytes: number, isSubdocument: boolean): void {
      const weight = isSubdocument ? 1 + SUBDOCUMENT_WEIGHT : 1
      cost.steps += weight
      if (clock + length <= Y.getState(doc.store, client)) return
      cost.newBytes += bytes
      newStructs += weight
    },
    deletion(client: number, clock: number): void {
      cost.steps++
      if (splitsLiveStruct(doc, client, clock)) splits += 2
    },
  })
  const held = newStructs + splits > 0 ? structsIn(doc) : 0
  // A full document still takes deletions, until they have cut it into twice as many structs.
  if (cost.steps > 2 * limit || (newStructs > 0 && held + newStructs > limit) || held + splits > 2 * limit) {
    throw new Refusal('over_limit', `the document limit of ${documentBytes} bytes allows ${limit} structs`)
  }
  return cost
}
