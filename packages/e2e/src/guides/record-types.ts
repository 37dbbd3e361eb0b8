// Never run: it is type-checked with the guides, and each expected error must be one.
import type { Plain, Room, SharedMap, SharedRecord, SharedText } from '@symphony/client'
import type { Snapshot } from '@symphony/react'

type Card = { title: string; votes: number; note: SharedText; owner?: string }
type Cards = SharedMap<SharedRecord<Card>>
type Read = { title: string; votes: number; note: string; owner?: string }

declare const room: Room
declare const cards: Cards
declare const card: SharedRecord<Card>
declare const snapshot: Snapshot<{ cards: Cards }>

cards.set('a', room.newNestedRecord({ title: 'Plan', votes: 0, note: room.newNestedText() }))
card.set('votes', card.get('votes') + 1).delete('owner')
card.get('note').insert(0, card.get('title'))
room.subscribe(card, (changed) => changed.get('title').trim())
card.toJSON() satisfies Read
cards.toJSON() satisfies Record<string, Read>
cards.toJSON() satisfies Plain<Cards>
snapshot.cards satisfies Record<string, Read>

// @ts-expect-error: a field is missing
cards.set('b', room.newNestedRecord({ title: 'Plan' }))
// @ts-expect-error: no such field
card.set('titel', 'Plan')
// @ts-expect-error: another field's type
card.set('votes', 'many')
// @ts-expect-error: undefined cannot be shared
card.set('owner', undefined)
// @ts-expect-error: it is required
card.delete('title')
// @ts-expect-error: a snapshot is frozen
for (const each of Object.values(snapshot.cards)) each.title = 'Plan'
