import { SymphonyClient, SymphonyError } from '@symphony/client'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { Whiteboard } from './board/Whiteboard.tsx'
import { Problem } from './ui/Problem.tsx'

const DEFAULT_ROOM = 'whiteboard'

const root = createRoot(document.getElementById('root') as HTMLElement, { onUncaughtError: showProblem })

function showProblem(error: unknown): void {
  console.error(error)
  const isBadName = error instanceof SymphonyError && error.code === 'invalid_room_name'
  const title = isBadName ? 'This link leads to no room' : 'This room cannot be shown'
  root.render(<Problem title={title} detail={error instanceof Error ? error.message : String(error)} />)
}

try {
  const url = new URL(location.href)
  const client = new SymphonyClient(new URL('.', url))
  const room = client.enter<Record<string, unknown>>(url.searchParams.get('room') ?? DEFAULT_ROOM)

  // The address bar then shows how to name another room.
  url.searchParams.set('room', room.getRoomId())
  history.replaceState(null, '', url)
  document.title = `${room.getRoomId()} · Symphony`

  root.render(
    <StrictMode>
      <Whiteboard room={room} />
    </StrictMode>,
  )
} catch (error) {
  showProblem(error)
}
