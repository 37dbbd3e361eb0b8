import type { SaveStatus, Status } from '@symphony/client'
import type { ReactElement } from 'react'
import { hooks } from '../room.ts'

type Tone = 'good' | 'busy' | 'bad'

export function RoomStatus(): ReactElement {
  const name = hooks.useRoom().getRoomId()
  const isDeleted = hooks.useClosedBy()?.code === 'room_deleted'
  const [label, tone] = describe(hooks.useStatus(), hooks.useSaveStatus(), isDeleted)

  return (
    <div className="panel room">
      <img src="icon.svg" width={28} height={28} alt="Symphony" />
      <h1 title={name}>{name}</h1>
      <span className="status" role="status" data-tone={tone}>
        {label}
      </span>
    </div>
  )
}

function describe(status: Status, saveStatus: SaveStatus, isDeleted: boolean): [label: string, tone: Tone] {
  if (isDeleted) return ['Deleted', 'bad']
  if (saveStatus === 'rejected') return ['Not saved', 'bad']
  if (status === 'closed') return ['Disconnected', 'bad']
  if (status === 'connecting') return ['Connecting…', 'busy']
  if (status !== 'connected') return ['Reconnecting…', 'busy']
  return saveStatus === 'saved' ? ['Saved', 'good'] : ['Saving…', 'busy']
}
