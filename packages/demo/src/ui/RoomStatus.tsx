import type { SaveStatus, Status } from '@symphony/client'
import { type ReactElement, useEffect, useState } from 'react'
import { hooks } from '../room.ts'

type Tone = 'good' | 'busy' | 'bad'

/** How this page stands with the server, and whether the browser keeps a copy. */
type Link = { status: Status; saveStatus: SaveStatus; error: string | undefined; isKept: boolean }

export function RoomStatus(): ReactElement {
  const name = hooks.useRoom().getRoomId()
  const [lastError, setLastError] = useState<string>()
  const [isKept, setKept] = useState(true)
  hooks.useErrorListener(({ code, message }) => (code === 'offline_failed' ? setKept(false) : setLastError(message)))
  const error = hooks.useClosedBy()?.message ?? lastError
  const link = { status: hooks.useStatus(), saveStatus: hooks.useSaveStatus(), error, isKept }

  const [label, tone] = describe(link)
  const banner = bannerFor(link)
  const isAtRisk = link.saveStatus !== 'saved' && !isKept

  // With no offline copy, unsaved edits live only in this page.
  useEffect(() => {
    if (!isAtRisk) return
    const warn = (event: Event) => event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [isAtRisk])

  return (
    <>
      <div className="panel room">
        <img src="icon.svg" width={28} height={28} alt="Symphony" />
        <h1 title={name}>{name}</h1>
        <span className="status" role="status" data-tone={tone}>
          {label}
        </span>
      </div>
      {banner && (
        <p className="panel banner" role="alert">
          {banner}
        </p>
      )}
    </>
  )
}

function describe({ status, saveStatus }: Link): [label: string, tone: Tone] {
  if (saveStatus === 'rejected') return ['Not saved', 'bad']
  if (status === 'closed') return ['Disconnected', 'bad']
  if (status === 'connecting') return ['Connecting…', 'busy']
  if (status === 'reconnecting') return ['Reconnecting…', 'busy']
  return saveStatus === 'saved' ? ['Saved', 'good'] : ['Saving…', 'busy']
}

function bannerFor({ status, saveStatus, error, isKept }: Link): string | null {
  if (status === 'closed' || saveStatus === 'rejected') {
    return `Changes made here are no longer saved${error ? `: ${error}` : '.'}`
  }
  if (status !== 'reconnecting' && saveStatus !== 'offline') return null
  const terms = isKept ? 'your work is kept on this device, and' : 'as long as this page stays open, your work is'
  return `The server is out of reach. Carry on: ${terms} saved when it is back.`
}
