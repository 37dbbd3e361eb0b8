import { type ReactElement, useEffect, useState } from 'react'
import { hooks } from '../room.ts'
import { followLink, linkTo, newRoomName, skipDefaultRoom } from '../route.ts'
import { Notice } from './Notice.tsx'
import { Recovery } from './Recovery.tsx'
import './notices.css'

/** A first connection that takes longer than this is worth a word. */
const SLOW_MS = 1500

/** Tells the page how much room the notices take, so that the text begins below them. */
function publishHeight(element: HTMLElement | null): (() => void) | undefined {
  if (!element) return
  const { style } = document.documentElement
  const observer = new ResizeObserver(() => style.setProperty('--notices-height', `${element.offsetHeight}px`))
  observer.observe(element)
  return () => observer.disconnect()
}

/** All that the user must know about this room's connection and their unsaved work. */
export function Notices({ onRetry }: { onRetry(): void }): ReactElement {
  const [isKept, setKept] = useState(true)
  const [isCompacted, setCompacted] = useState(false)
  hooks.useErrorListener(({ code }) => {
    if (code === 'offline_failed') setKept(false)
    if (code === 'room_reset') setCompacted(true)
  })
  const isAtRisk = hooks.useSaveStatus() !== 'saved' && !isKept

  // With no offline copy, unsaved edits live only in this page.
  useEffect(() => {
    if (!isAtRisk) return
    const warn = (event: Event) => event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [isAtRisk])

  return (
    <div className="notices" ref={publishHeight}>
      <Outage isKept={isKept} />
      <Closed onRetry={onRetry} />
      {isCompacted && (
        <Notice text="This room was compacted, and has been opened again. Undo starts from here.">
          <button type="button" className="button" onClick={() => setCompacted(false)}>
            OK
          </button>
        </Notice>
      )}
      <Recovery />
    </div>
  )
}

function Outage({ isKept }: { isKept: boolean }): ReactElement | null {
  const status = hooks.useStatus()
  const isLoaded = hooks.useIsLoaded()
  const [isSlow, setSlow] = useState(false)
  useEffect(() => {
    const timer = setTimeout(setSlow, SLOW_MS, true)
    return () => clearTimeout(timer)
  }, [])

  if (status !== 'reconnecting' && !(status === 'connecting' && isSlow)) return null
  if (!isLoaded)
    return (
      <Notice text="Waiting for the server. This room is not on this device yet, and opens as soon as it answers." />
    )
  const terms = isKept ? 'your work is kept on this device, and' : 'as long as this page stays open, your work is'
  return <Notice text={`The server is out of reach. Carry on: ${terms} saved when it is back.`} />
}

function Closed({ onRetry }: { onRetry(): void }): ReactElement | null {
  const error = hooks.useClosedBy()
  const room = hooks.useRoom()
  const isDeleted = error?.code === 'room_deleted'
  const [newRoom] = useState(newRoomName)
  // Someone who has worked here stays, to see what has happened and to take their work along.
  useEffect(() => {
    if (isDeleted && room.saveStatus === 'saved') skipDefaultRoom()
  }, [isDeleted, room])

  if (!error) return null
  return (
    <Notice
      text={isDeleted ? 'This room was deleted, and takes no more changes.' : `This room has closed. ${error.message}`}
    >
      <a className="button primary" href={linkTo({ room: newRoom })} onClick={followLink}>
        Start a new room
      </a>
      <button type="button" className="button" onClick={onRetry}>
        Try again
      </button>
    </Notice>
  )
}
