import { type ReactElement, useEffect } from 'react'
import type { Link } from '../room.ts'

type Tone = 'good' | 'busy' | 'bad'

export function RoomStatus({ name, link }: { name: string; link: Link }): ReactElement {
  const [label, tone] = describe(link)
  const banner = bannerFor(link)
  const isUnsaved = link.saveStatus !== 'saved'

  // Unsaved edits live only in this page.
  useEffect(() => {
    if (!isUnsaved) return
    const warn = (event: Event) => event.preventDefault()
    addEventListener('beforeunload', warn)
    return () => removeEventListener('beforeunload', warn)
  }, [isUnsaved])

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

function bannerFor({ status, saveStatus, error }: Link): string | null {
  if (status === 'closed' || saveStatus === 'rejected') {
    return `Changes made here are no longer saved${error ? `: ${error}` : '.'}`
  }
  if (status !== 'reconnecting') return null
  return 'The server is out of reach. Keep drawing: as long as this page stays open, your work is saved when it is back.'
}
