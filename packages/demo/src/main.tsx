import { SymphonyError } from '@symphony/client'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './App.tsx'
import { openDefaultRoom } from './route.ts'
import { Problem } from './ui/Problem.tsx'

const root = createRoot(document.getElementById('root') as HTMLElement, { onUncaughtError: showProblem })

function showProblem(error: unknown): void {
  console.error(error)
  const isBadName = error instanceof SymphonyError && error.code === 'invalid_room_name'
  const title = isBadName ? 'This link leads to no room' : 'This room cannot be shown'
  root.render(<Problem title={title} detail={error instanceof Error ? error.message : String(error)} />)
}

if (!new URLSearchParams(location.search).has('room')) openDefaultRoom()

root.render(
  <StrictMode>
    <App />
  </StrictMode>,
)

// Only HTTPS and loopback pages have service workers. Elsewhere edits are still kept, and opening needs the server.
navigator.serviceWorker?.register('service-worker.js').catch((error) => console.warn(error))
