import type { SetAsideCopy } from '@symphony/client'
import { type ReactElement, useEffect, useMemo, useState } from 'react'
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
  room_deleted: 'The server no longer has the room that was on this device.',
}

/** A compaction keeps all that was saved. After a deletion, this device may have the only copy. */
const isWorthOffering = ({ reason, hasUnsaved, doc }: SetAsideCopy) =>
  (hasUnsaved || reason !== 'room_reset') && doc.share.size > 0

/** Offers back the work that was set aside, newest first. */
export function Recovery(): ReactElement | null {
  const copies = hooks.useSetAsideCopies()
  const isLoaded = hooks.useIsLoaded()
  const isClosed = hooks.useStatus() === 'closed'
  useEffect(() => {
    if (!isClosed) copies.find((copy) => !isWorthOffering(copy))?.discard()
  }, [copies, isClosed])

  const copy = copies.findLast(isWorthOffering)
  return copy && (isLoaded || isClosed) ? <Offer key={copy.at.getTime()} copy={copy} isClosed={isClosed} /> : null
}

function Offer({ copy, isClosed }: { copy: SetAsideCopy; isClosed: boolean }): ReactElement {
  const { doc } = hooks.useRoom()
  const isReader = hooks.useSelf(({ access }) => access === 'read')
  const { shapes, blocks } = useMemo(() => missingFrom(isClosed ? new Y.Doc() : doc, copy.doc), [isClosed, doc, copy])
  /** The indexes of the blocks that the user does not want, and -1 for the shapes. */
  const [declined, setDeclined] = useState<readonly number[]>([])
  const wanted = {
    shapes: declined.includes(-1) ? [] : shapes,
    blocks: blocks.filter((_, at) => !declined.includes(at)),
  }
  const choices = blocks.map((block, at) => ({ at, label: wordsOf(block) }))
  if (shapes.length > 0) choices.unshift({ at: -1, label: shapes.length === 1 ? 'A shape' : `${shapes.length} shapes` })
  const canPutBack = choices.length > 0 && !isReader && copy.reason !== 'over_limit'

  function restore(): void {
    if (isClosed) {
      const name = newRoomName()
      putBack(client.enter(name).doc, wanted)
      client.leave(name)
      navigate(linkTo({ room: name }))
    } else putBack(doc, wanted)
    copy.discard()
  }

  function download(): void {
    const text = wordsOf(copy.doc.getXmlFragment('text'))
    const json = JSON.stringify({ text, shapes: copy.doc.getMap('shapes') }, null, 2)
    const href = URL.createObjectURL(new Blob([json], { type: 'application/json' }))
    Object.assign(document.createElement('a'), { href, download: 'set-aside.json' }).click()
    URL.revokeObjectURL(href)
  }

  return (
    <Notice text={`${CAUSES[copy.reason] ?? 'Some of your changes were not saved.'} Your version is kept.`}>
      {choices.length > 0 && (
        <fieldset>
          <legend>In your version, and not in the room</legend>
          {choices.map(({ at, label }) => (
            <label key={at}>
              <input
                type="checkbox"
                checked={!declined.includes(at)}
                onChange={({ target }) =>
                  setDeclined(target.checked ? declined.filter((one) => one !== at) : [...declined, at])
                }
              />
              {label}
            </label>
          ))}
        </fieldset>
      )}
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
