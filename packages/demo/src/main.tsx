import { SymphonyClient, SymphonyError } from '@symphony/client'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './App.tsx'
import { Problem } from './ui/Problem.tsx'

const DEFAULT_ROOM = 'whiteboard'

const root = createRoot(document.getElementById('root') as HTMLElement, { onUncaughtError: showProblem })

function showProblem(error: unknown): void {
  console.error(error)
  const isBadName = error instanceof SymphonyError && error.code === 'invalid_room_name'
  const title = isBadName ? 'This link leads to no room' : 'This room cannot be shown'
  root.render(<Problem title={title} detail={error instanceof Error ? error.message : String(error)} />)
}

const url = new URL(location.href)
const id = url.searchParams.get('room') ?? DEFAULT_ROOM
// Nobody logs in to the demo, so a browser has one user. An app gives the id of whoever is logged in.
const client = new SymphonyClient(new URL('.', url), { offline: { user: 'guest' } })

// The address bar then shows how to name another room.
url.searchParams.set('room', id)
history.replaceState(null, '', url)
document.title = `${id} · Symphony`

root.render(
  <StrictMode>
    <App client={client} id={id} view={url.searchParams.get('view') === 'text' ? 'text' : 'board'} />
  </StrictMode>,
)

// Only HTTPS and loopback pages have service workers. Elsewhere edits are still kept, and opening needs the server.
navigator.serviceWorker?.register('service-worker.js').catch((error) => console.warn(error))
