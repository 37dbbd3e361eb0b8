import type { SetAsideCopy } from '@symphony/client'
import { type ReactElement, useEffect, useMemo } from 'react'
import * as Y from 'yjs'
import { client } from '../client.ts'
import { hooks } from '../room.ts'
import { linkTo, navigate, newRoomName } from '../route.ts'
import { missingFrom, putBack, wordsOf } from './missing.ts'
import { Notice } from './Notice.tsx'

const CAUSES: Partial<Record<SetAsideCopy['reason'], string>> = {
  overwritten: "Someone else's changes replaced some that you made offline.",
  over_limit: 'Your last changes were too large for this room, and were not saved.',
  room_reset: 'Some of your changes were not saved before the room was compacted.',
  room_deleted: 'Some of your changes were not saved before the room was deleted.',
}

/** Offers back the work that was set aside, newest first. */
export function Recovery(): ReactElement | null {
  const copies = hooks.useSetAsideCopies()
  const isLoaded = hooks.useIsLoaded()
  const isClosed = hooks.useStatus() === 'closed'
  // The server had all of these, so there is nothing to offer.
  useEffect(() => {
    if (!isClosed) copies.find(({ hasUnsaved }) => !hasUnsaved)?.discard()
  }, [copies, isClosed])

  const copy = copies.findLast(({ hasUnsaved }) => hasUnsaved)
  return copy && (isLoaded || isClosed) ? <Offer copy={copy} isClosed={isClosed} /> : null
}

function Offer({ copy, isClosed }: { copy: SetAsideCopy; isClosed: boolean }): ReactElement {
  const { doc } = hooks.useRoom()
  const isReader = hooks.useSelf(({ access }) => access === 'read')
  const { shapes, blocks } = useMemo(() => missingFrom(isClosed ? new Y.Doc() : doc, copy.doc), [isClosed, doc, copy])
  const words = blocks.map(wordsOf).join('\n')
  const canPutBack = shapes.length + blocks.length > 0 && !isReader && copy.reason !== 'over_limit'

  function restore(): void {
    if (isClosed) {
      const name = newRoomName()
      putBack(client.enter(name).doc, copy.doc)
      client.leave(name)
      navigate(linkTo({ room: name }))
    } else putBack(doc, copy.doc)
    copy.discard()
  }

  function download(): void {
    const text = wordsOf(copy.doc.getXmlFragment('text'))
    const json = JSON.stringify({ text, shapes: copy.doc.getMap('shapes') }, null, 2)
    const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }))
    Object.assign(document.createElement('a'), { href, download: 'set-aside.json' }).click()
    URL.revokeObjectURL(href)
  }

  const count = shapes.length === 0 ? '' : `, with ${shapes.length === 1 ? 'a shape' : `${shapes.length} shapes`}`
  return (
    <Notice text={`${CAUSES[copy.reason] ?? 'Some of your changes were not saved.'} Your version is kept${count}.`}>
      {words && <textarea readOnly aria-label="Your text that is missing" value={words} rows={3} />}
      {canPutBack && (
        <button type="button" className="button primary" onClick={restore}>
          {isClosed ? 'Put into a new room' : 'Put back'}
        </button>
      )}
      <button type="button" className="button" onClick={download}>
        Download
      </button>
      <button type="button" className="button" onClick={() => copy.discard()}>
        Discard
      </button>
    </Notice>
  )
}
