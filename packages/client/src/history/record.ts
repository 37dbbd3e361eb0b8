// Describes what a transaction of this client did, with all that is needed to take it back.
import * as Y from 'yjs'
import {
  deletedItems,
  hasFormats,
  itemOf,
  itemsIn,
  itemsOf,
  parentOf,
  type Span,
  spanOf,
  type YType,
} from '../shared/yjs-internals.ts'
import {
  type Attributes,
  copyKey,
  copyValue,
  formatsAfter,
  isEqual,
  isSameValue,
  type Moment,
  NOW,
  type Value,
} from './values.ts'

/** Where a type was. That outlasts the type, which undo may bring back as a copy. */
export interface Place {
  type: YType
  /** Null for a type of the history's scope. */
  parent: Place | null
}

export interface KeyEdit {
  place: Place
  key: string
  before: Value | undefined
  after: Value | undefined
}

/** Neighbouring runs that were deleted, and the runs that stayed on each side of them. */
export interface Gap {
  runs: Value[]
  left: Span | null
  right: Span | null
}

export interface FormatEdit {
  span: Span
  before: Attributes
  /** Null for a run that was deleted. */
  after: Attributes | null
}

/** An edit to a list or a text. */
export interface SequenceEdit {
  place: Place
  inserted: Array<Pick<Value, 'span'> | Value>
  gaps: Gap[]
  formats: FormatEdit[]
}

export type Edit = KeyEdit | SequenceEdit

/** Null for a type that is outside the scope. */
function placeOf(type: YType, scope: readonly YType[]): Place | null {
  const item = itemOf(type)
  const parent = item && placeOf(parentOf(item), scope)
  return parent || scope.includes(type) ? { type, parent } : null
}

/** Whether a write left its key as it was. An equal nested type is still another one. */
export function changesNothing({ before, after }: KeyEdit): boolean {
  return !before?.nested && isSameValue(before, after)
}

/** The transaction must have made all its edits, no later one may have begun its own, and no garbage may be collected yet. */
export function editsOf(transaction: Y.Transaction, scope: readonly YType[]): Edit[] {
  const changed = [...transaction.changed].flatMap(([type, keys]) => {
    const place = placeOf(type, scope)
    return place ? [{ place, keys }] : []
  })
  if (changed.length === 0) return []

  const { clientID: client, store } = transaction.doc
  const clock = transaction.beforeState.get(client) ?? 0
  const written = itemsIn(transaction, { client, clock, length: Y.getState(store, client) - clock })
  const isLater = ({ id }: Y.Item): boolean => id.client === client && id.clock >= clock
  const deleted = new Set(deletedItems(transaction).filter((item) => !isLater(item)))
  const before: Moment = { isLater, has: (item) => (item.deleted ? deleted.has(item) : !isLater(item)) }

  const elements = new Map<YType, Y.Item[]>(changed.map(({ place }) => [place.type, []]))
  for (const item of [...written.filter(NOW.has), ...deleted]) {
    if (item.parentSub === null) elements.get(parentOf(item))?.push(item)
  }
  return changed.flatMap(({ place, keys }) =>
    [...keys].flatMap((key): Edit[] => {
      const { type } = place
      if (key === null) return sequenceEdit(place, elements.get(type) ?? [], before)
      const edit = { place, key, before: copyKey(type, key, before), after: copyKey(type, key, NOW) }
      return changesNothing(edit) ? [] : [edit]
    }),
  )
}

/** `items` are those that were inserted or deleted. */
function sequenceEdit(place: Place, items: Y.Item[], before: Moment): SequenceEdit[] {
  const inserted = items
    .filter((item) => item.countable && !item.deleted)
    .map((item) => (item.content instanceof Y.ContentType ? copyValue(item, NOW) : { span: spanOf(item) }))
  const removed = new Set(items.filter((item) => item.countable && item.deleted))
  const gaps = gapsOf(removed, before)
  const formats = hasFormats(place.type) && items.length > inserted.length ? formatEdits(place.type, before) : []
  return inserted.length + gaps.length + formats.length > 0 ? [{ place, inserted, gaps, formats }] : []
}

/** Empties `removed`. */
function gapsOf(removed: Set<Y.Item>, before: Moment): Gap[] {
  const isElement = (item: Y.Item): boolean => item.countable && !item.deleted
  const gaps: Gap[] = []
  for (let first of removed) {
    while (first.left && !isElement(first.left)) first = first.left
    const runs: Value[] = []
    let item: Y.Item | null = first
    for (; item && !isElement(item); item = item.right) if (removed.delete(item)) runs.push(copyValue(item, before))
    gaps.push({ runs, left: first.left && spanOf(first.left), right: item && spanOf(item) })
  }
  return gaps
}

/** Yjs keeps formats as marks between characters, so only reading a text from its start tells what each had and has. */
function formatEdits(text: YType, moment: Moment): FormatEdit[] {
  const edits: FormatEdit[] = []
  let [before, after]: [Attributes, Attributes] = [{}, {}]
  for (const item of itemsOf(text)) {
    if (!item.deleted) after = formatsAfter(item.content, after)
    if (!moment.has(item)) continue
    before = formatsAfter(item.content, before)
    if (item.countable && !isEqual(before, item.deleted ? {} : after)) {
      edits.push({ span: spanOf(item), before, after: item.deleted ? null : after })
    }
  }
  return edits
}
